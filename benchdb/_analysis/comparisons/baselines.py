"""A baseline file: the results of chosen runs, kept apart from the runs and the database.

It is JSON Lines: a header with the metrics, a line for each "setup", which is all that many runs
share, and a line for each card version with its runs. Format 1 had scores, and no other metric.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from benchdb._analysis.comparisons.records import Records, Saved, SavedRecords, Tool
from benchdb._analysis.comparisons.scales import score_and_usage
from benchdb._analysis.comparisons.sides import NO_FACTS, CardFacts, Side, SideRun, Version
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.metrics import RESOURCES, SuiteMetric
from benchdb._core.reading.files import parse_json, read_text, refuse_conflict_markers, too_large
from benchdb._core.reading.limits import MB
from benchdb._core.records import VersionClues
from benchdb._core.text_tables import plain
from benchdb._store.versions import KnownVersion

FORMAT_VERSION = 2
MAX_BASELINE_BYTES = 64 * MB
_FOLDER = "baselines"
_NAME = re.compile(r"\w[\w.+-]{0,59}")
_SHARED = ("variant", "model", "harness", "batch", "judge", "hardware")
_AMOUNTS = ("score", *RESOURCES, "samples", "standard_error")
_FLAGS = {
    "oracle": "is_oracle",
    "is_cost_estimated": "is_cost_estimated",
    "unfinished": "is_batch_unfinished",
    "superseded": "is_superseded",
}
_NO_LABEL: dict[str, Any] = {"label": None}
_SAVE_AGAIN = "Restore it from git, or save the baseline again."


def baseline_path(root: Path, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise BenchdbError(
            f"`{plain(name)}` cannot name a baseline. Use up to 60 letters, digits, dots, "
            "underscores and hyphens, starting with a letter or digit."
        )
    return root / _FOLDER / f"{name}.jsonl"


def baseline_names(root: Path) -> list[str]:
    stems = (path.stem for path in (root / _FOLDER).glob("*.jsonl"))
    return sorted(stem for stem in stems if _NAME.fullmatch(stem))


def baseline_text(side: Side, selector: str) -> str:
    """The same runs always give the same text. The side's records must be SavedRecords."""
    if not side.has_scores:
        raise BenchdbError(f"{plain(side.label)} has no scored runs, so it cannot be a baseline.")
    setups: dict[str, int] = {}
    cards = defaultdict(list)
    for run in sorted(side.runs, key=attrgetter("run")):
        setup = {name: getattr(run, name) for name in _SHARED}
        setup |= {"setup_name": run.setup or None, "stack": dict(run.stack) or None}
        number = setups.setdefault(json.dumps(_known(setup)), len(setups))
        cards[run.suite, run.card, run.version].append(_run_entry(run, number, side.records))

    header = {
        "format_version": FORMAT_VERSION,
        "baseline_of": selector,
        "where": side.where or None,
        "read_with": side.read_with or None,
    }
    lines: list[Mapping[str, Any]] = [
        header | {"metrics": [_known(asdict(m)) for m in side.metrics]}
    ]
    lines += [{"setup": number, **json.loads(setup)} for setup, number in setups.items()]
    for (suite, card, version), runs in cards.items():
        stated = [_known(asdict(one)) for one in side.known.get((suite, card), ())]
        facts = side.facts.get((suite, card), NO_FACTS)
        lines.append(
            {
                "suite": suite,
                "card": card,
                "card_version": version.label,
                "card_hash": version.card_hash,
                "clues": version.clues and _known(json.loads(version.clues)),
                "known_versions": stated or None,
                "tags": sorted(facts.tags) or None,
                "cluster": facts.cluster,
                "group": facts.group,
                "runs": runs,
            }
        )
    text = "".join(
        json.dumps(_known(line), ensure_ascii=False, separators=(",", ":")) + "\n" for line in lines
    )
    if len(text.encode()) > MAX_BASELINE_BYTES:
        raise too_large(f"a baseline of {plain(side.label)}", MAX_BASELINE_BYTES)
    return text


def load_baseline(root: Path, name: str) -> tuple[Side, str]:
    """Its runs, and the selector that it was saved from."""
    path = baseline_path(root, name)
    entries = _entries(path)
    header: Any = next(entries, (1, None))[1]
    _check_header(path, header)

    runs, setups, known, facts, records = [], {}, {}, {}, SavedRecords()
    number = 1
    try:
        metrics = list(map(_metric, header.get("metrics", ())))
        where = tuple((str(field), str(value)) for field, value in header.get("where", ()))
        said = header.get("read_with", {})
        read_with: dict[str, Any] = {
            key: list(map(str, said[key])) if key == "metrics" else dict(said[key])
            for key in said.keys() & {"columns", "values", "words", "metrics"}
        }
        for number, entry in entries:  # noqa: B007
            if "setup" in entry:
                setups[entry["setup"]] = entry
                continue
            card, tags = (entry["suite"], entry["card"]), tuple(map(str, entry.get("tags", ())))
            if (own := CardFacts(tags, **_texts(entry, "cluster", "group"))) != NO_FACTS:
                facts[card] = own
            known[card] = [
                KnownVersion(**_NO_LABEL | _texts(one)) for one in entry.get("known_versions", ())
            ]
            for one in entry["runs"]:
                runs.append(_attempt(entry, setups[one["setup"]], one))
                criteria, tools = one.get("criteria", {}), one.get("tools", {})
                records.saved[one["run"]] = Saved(
                    awards={key: _amount(criteria, key) or 0.0 for key in criteria},
                    tools={name: _tool(use) for name, use in tools.items()},
                    **_texts(one, "cause", "answer"),
                )
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        message = f"this line is not as benchdb wrote it. {_SAVE_AGAIN}"
        raise InputError(path, message, number) from error
    if "metrics" not in header:
        metrics = [one for suite in {run.suite for run in runs} for one in score_and_usage(suite)]
    side = Side(
        label=f"baseline:{name}",
        kind="baseline",
        runs=runs,
        metrics=metrics,
        records=records,
        known=known,
        facts=facts,
        where=where,
        read_with=read_with,
        is_of_format_1=header["format_version"] == 1,
    )
    return side, str(header["baseline_of"])


def describe_baseline(root: Path, name: str) -> dict[str, object]:
    side, selector = load_baseline(root, name)
    runs = [run for run in side.runs if not run.is_oracle]
    days = sorted(run.moment[:10] for run in runs if run.moment)
    return {
        "name": name,
        "selector": selector,
        "cards": len({(run.suite, run.card) for run in runs}),
        "models": len({run.model for run in runs}),
        "batches": len({run.batch for run in runs}),
        "runs": len(runs),
        "first_date": days[0] if days else None,
        "last_date": days[-1] if days else None,
    }


def refuse_foreign_file(path: Path) -> None:
    """Saving replaces a baseline, even a damaged one, but no other file and no later format."""
    text = read_text(path, MAX_BASELINE_BYTES) if path.exists() else ""
    if text.strip():
        version = re.search(r'"format_version": *(\d+), *"baseline_of"', text)
        _check_header(path, version and {"format_version": int(version[1]), "baseline_of": ""})


def _check_header(path: Path, header: Any) -> None:
    if not isinstance(header, dict) or "baseline_of" not in header:
        raise InputError(path, "is not a benchdb baseline. Choose another name, or move it away.")
    if (found := header.get("format_version")) not in (1, FORMAT_VERSION):
        message = (
            f"has format {plain(found)}; this release reads {FORMAT_VERSION}. Upgrade benchdb."
        )
        raise InputError(path, message)


def _entries(path: Path) -> Iterator[tuple[int, Any]]:
    text = read_text(path, MAX_BASELINE_BYTES)
    refuse_conflict_markers(text, path)
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, parse_json(line, path)
            except InputError as error:
                raise InputError(path, f"this line is not JSON. {_SAVE_AGAIN}", number) from error


def _run_entry(run: SideRun, setup: int, records: Records) -> dict[str, Any]:
    assert isinstance(records, SavedRecords)
    saved = records.saved[run.run]
    uses = {
        name: _known({**use._asdict(), "error_texts": sorted(use.error_texts) or None})
        for name, use in saved.tools.items()
    }
    return _known(
        {
            "run": run.run,
            "setup": setup,
            "moment": run.moment,
            "status": None if run.status == "scored" else run.status,
            **{name: getattr(run, name) for name in _AMOUNTS},
            **{key: True for key, name in _FLAGS.items() if getattr(run, name)},
            "metrics": dict(sorted(run.metrics.items())) or None,
            "uncorrected": dict(sorted(run.uncorrected.items())) or None,
            "tags": run.tags or None,
            "cause": saved.cause,
            "answer": saved.answer,
            "criteria": saved.awards or None,
            "tools": uses or None,
        }
    )


def _metric(entry: dict[str, Any]) -> SuiteMetric:
    numbers: dict[str, Any] = {
        key: _amount(entry, key) for key in entry if not isinstance(entry[key], str | bool)
    }
    names = _texts(entry, "suite", "metric", "better", "unit", "question")
    flags: dict[str, Any] = {
        key: bool(entry[key]) for key in ("is_main", "is_verdict", "is_quality")
    }
    metric = SuiteMetric(**numbers | names | flags)
    if metric.maximum is not None and not metric.maximum > metric.minimum:  # type: ignore[operator]
        raise ValueError(entry)
    return metric


def _tool(use: dict[str, Any]) -> Tool:
    errors = int(use["errors"]) if "errors" in use else None
    return Tool(errors, int(use["repeated_calls"]), dict.fromkeys(use.get("error_texts", ())))


def _attempt(card: dict[str, Any], setup: dict[str, Any], run: dict[str, Any]) -> SideRun:
    names = _texts(card, "suite", "card", "card_version", "card_hash")
    names |= _texts(setup, *_SHARED, "setup_name") | _texts(run, "run", "moment", "status")
    amounts: dict[str, Any] = {name: _amount(run, name) for name in _AMOUNTS}
    flags: dict[str, Any] = {name: run.get(key) is True for key, name in _FLAGS.items()}
    metrics, uncorrected = run.get("metrics", {}), run.get("uncorrected", {})
    statuses = ("scored",) if "score" in run or metrics else ("scored", "error", "pending")
    if names.get("status", "scored") not in statuses or not 0 <= (amounts["score"] or 0) <= 100:
        raise ValueError(run)
    clues = json.dumps(asdict(VersionClues(**_texts(card["clues"])))) if "clues" in card else None
    return SideRun(
        version=Version(names.pop("card_version", None), names.pop("card_hash", None), clues),
        setup=names.pop("setup_name", ""),
        stack=tuple(sorted(_texts(setup.get("stack", {})).items())),
        tags=tuple(map(str, run.get("tags", ()))),
        metrics={name: _amount(metrics, name) for name in metrics},
        uncorrected={name: _amount(uncorrected, name) or 0.0 for name in uncorrected},
        **names | amounts | flags,
    )


def _texts(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    found = {key: value for key, value in entry.items() if key in keys or not keys}
    if not all(isinstance(value, str) for value in found.values()):
        raise TypeError(found)
    return found


def _amount(entry: Mapping[str, Any], key: str) -> float | None:
    if entry.get(key) is None:
        return None
    if not math.isfinite(entry[key]):
        raise ValueError(key)
    return float(entry[key])


def _known(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}
