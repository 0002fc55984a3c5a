"""A timing in words, or as JSON. A warm figure only ever stands beside the as-used one."""

import json
from dataclasses import asdict
from typing import Any

from benchdb._core.text_tables import bullets, escaper, table
from benchdb._core.wording import count
from benchdb._execute.timing.measuring import Measurement, SideTimes, Spread, Timing
from benchdb._execute.timing.printed import Agreement


def timing_data(timing: Timing) -> dict[str, Any]:
    """The commands are left out: this goes into committed files, and they may hold secrets."""
    return {
        **asdict(timing.headline),
        "repeats": timing.plan.repeats,
        "tolerance": {"rtol": timing.plan.rtol, "atol": timing.plan.atol},
        "sweep": [asdict(measurement) for measurement in timing.sweep],
        "crossover": asdict(timing.crossover) if timing.crossover else None,
        "environment": dict(timing.environment),
    }


def render_timing(timing: Timing, output_format: str) -> str:
    if output_format == "json":
        return json.dumps(timing_data(timing), indent=2)
    headline = timing.headline
    cautions = dict.fromkeys(c for each in (headline, *timing.sweep) for c in each.cautions)
    facts = [
        f"Speed-up as used: {_spread(headline.speedup, '×')}, "
        f"over {count(timing.plan.repeats, 'interleaved pair')}",
        *([f"Speed-up warm, as reported: {_short(w)}×"] if (w := headline.warm_speedup) else []),
        f"Printed numbers: {_agreement(headline.agreement)}",
        *(f"Caution: {caution}" for caution in cautions),
    ]
    sides = [_side("baseline", headline.baseline), _side("candidate", headline.candidate)]
    blocks = [
        _headline(headline),
        bullets(facts, output_format),
        table(("Command", "As used (range)", "Warm", "Recompiles"), sides, output_format),
    ]
    if timing.sweep:
        header = ("Size", "Baseline", "Candidate", "As used (range)", "Warm", "Finding", "Numbers")
        rows = map(_sweep_row, timing.sweep)
        blocks += [_crossover(timing), table(header, rows, output_format)]
    return "\n\n".join([*blocks, escaper(output_format)(_environment(timing))])


def _headline(measurement: Measurement) -> str:
    speedup = measurement.speedup.median
    finding = {
        "faster": f"{_short(speedup)} times as fast as the baseline",
        "slower": f"{_short(1 / speedup)} times as slow as the baseline",
        "unclear": "not clearly faster or slower than the baseline",
    }[measurement.finding]
    size = "" if measurement.size is None else f" at size {measurement.size}"
    wrong = " Its numbers differ from the baseline's." * (measurement.agreement.agree is False)
    return f"As used{size}, the candidate is {finding}.{wrong}"


def _agreement(agreement: Agreement) -> str:
    answer = {True: "agree", False: "differ", None: "not compared"}[agreement.agree]
    if agreement.reason:
        return f"{answer}; {agreement.reason}"
    return (
        f"{answer}; {agreement.compared} compared, largest difference "
        f"{agreement.max_difference:.3g} ({agreement.max_relative_difference:.3g} relative)"
    )


def _side(name: str, side: SideTimes) -> tuple[str | None, ...]:
    return (
        name,
        _spread(side.as_used_s, " s"),
        None if side.warm_s is None else f"{_short(side.warm_s)} s",
        None if side.recompiles is None else f"{side.recompiles:g}",
    )


def _sweep_row(measurement: Measurement) -> tuple[object, ...]:
    return (
        measurement.size,
        f"{_short(measurement.baseline.as_used_s.median)} s",
        f"{_short(measurement.candidate.as_used_s.median)} s",
        _spread(measurement.speedup, "×"),
        measurement.warm_speedup and f"{_short(measurement.warm_speedup)}×",
        measurement.finding,
        _agreement(measurement.agreement),
    )


def _crossover(timing: Timing) -> str:
    crossover = timing.crossover
    if crossover is None:
        return f"No crossover: the candidate is not clearly faster at size {timing.sweep[-1].size}."
    if crossover.after is None:
        return "No crossover in this sweep: the candidate is faster at every size."
    return (
        f"Crossover: the candidate overtakes between sizes {crossover.after} and {crossover.size}."
    )


def _environment(timing: Timing) -> str:
    environment = timing.environment
    facts = [
        *environment["hardware"].items(),
        ("runner", environment["runner"]),
        ("commit", environment["commit"]),
        *environment["stack"].items(),
    ]
    return "Environment: " + ", ".join(f"{name} {value}" for name, value in facts if value)


def _spread(spread: Spread, unit: str) -> str:
    return f"{_short(spread.median)}{unit} ({_short(spread.min)} to {_short(spread.max)})"


def _short(number: float) -> str:
    return f"{number:.0f}" if number >= 100 else f"{number:.3g}"
