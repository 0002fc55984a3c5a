"""A baseline file: the results of chosen runs, kept apart from the runs and the database.

It is JSON Lines: a header, a line for each setup that runs were made with, and a line for each
card version with its runs.
"""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchdb._analysis.comparisons.records import Awards, SavedRecords, Tool
from benchdb._analysis.comparisons.sides import Card, Side, SideRun, Version
from benchdb._core.errors import BenchdbError, InputError
from benchdb._core.reading.files import parse_json, read_text, refuse_conflict_markers, too_large
from benchdb._core.reading.limits import MB
from benchdb._core.records import VersionClues
from benchdb._core.text_tables import plain
from benchdb._store.versions import KnownVersion

FORMAT_VERSION = 1
MAX_BASELINE_BYTES = 64 * MB
_FOLDER = "baselines"
_NAME = re.compile(r"\w[\w.+-]{0,59}")
_SETUP = ("variant", "model", "harness", "batch", "judge", "hardware")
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
    """The same runs always give the same text."""
    if not any(run.score is not None and not run.is_oracle for run in side.runs):
        raise BenchdbError(f"{plain(side.label)} has no scored runs, so it cannot be a baseline.")
    names = [run.run for run in side.runs]
    awards, tools = side.records.awards(names), side.records.tools(names)
    tags = defaultdict(list)
    for tag in sorted(side.tags):
        for tagged in side.tags[tag]:
            tags[tagged].append(tag)
    setups: dict[str, int] = {}
    cards = defaultdict(list)
    for run in side.runs:
        setup = {name: getattr(run, name) for name in _SETUP} | {"stack": dict(run.stack) or None}
        number = setups.setdefault(json.dumps(_known(setup)), len(setups))
        entry = _run_entry(run, number, awards, tools.get(run.run, {}))
        cards[run.suite, run.card, run.version].append(entry)

    lines: list[Mapping[str, Any]] = [{"format_version": FORMAT_VERSION, "baseline_of": selector}]
    lines += [{"setup": number, **json.loads(setup)} for setup, number in setups.items()]
    for (suite, card, version), runs in cards.items():
        stated = [_known(asdict(one)) for one in side.known.get((suite, card), ())]
        lines.append(
            {
                "suite": suite,
                "card": card,
                "card_version": version.label,
                "card_hash": version.card_hash,
                "clues": version.clues and _known(json.loads(version.clues)),
                "known_versions": stated or None,
                "tags": tags.get((suite, card)),
                "cluster": side.clusters.get((suite, card)),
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

    runs, setups, known, clusters, records = [], {}, {}, {}, SavedRecords()
    tags: dict[str, set[Card]] = defaultdict(set)
    for number, entry in entries:
        try:
            if "setup" in entry:
                setups[entry["setup"]] = entry
                continue
            card = entry["suite"], entry["card"]
            if cluster := _texts(entry, "cluster"):
                clusters[card] = cluster["cluster"]
            for tag in entry.get("tags", ()):
                tags[str(tag)].add(card)
            known[card] = [
                KnownVersion(**_NO_LABEL | _texts(one)) for one in entry.get("known_versions", ())
            ]
            for one in entry["runs"]:
                runs.append(_attempt(entry, setups[one["setup"]], one))
                criteria = one.get("criteria", {})
                awards = {key: _amount(criteria, key) or 0.0 for key in criteria}
                records.saved_awards[one["run"]] = awards
                if tools := one.get("tools"):
                    records.saved_tools[one["run"]] = {n: _tool(use) for n, use in tools.items()}
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            message = f"this line is not as benchdb wrote it. {_SAVE_AGAIN}"
            raise InputError(path, message, number) from error
    runs.sort(key=lambda run: run.run)
    side = Side(
        label=f"baseline:{name}",
        kind="baseline",
        runs=runs,
        records=records,
        known=known,
        clusters=clusters,
        tags=tags,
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
    if (found := header.get("format_version")) != FORMAT_VERSION:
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


def _run_entry(
    run: SideRun, setup: int, awards: Awards, tools: Mapping[str, Tool]
) -> dict[str, Any]:
    uses = {
        name: _known({**use._asdict(), "error_texts": sorted(use.error_texts) or None})
        for name, use in tools.items()
    }
    return _known(
        {
            "run": run.run,
            "setup": setup,
            "moment": run.moment,
            "status": None if run.status == "scored" else run.status,
            "score": run.score,
            "oracle": True if run.is_oracle else None,
            "cost_usd": run.cost_usd,
            "is_cost_estimated": True if run.is_cost_estimated else None,
            "duration_s": run.duration_s,
            "criteria": awards.get(run.run) or None,
            "tools": uses or None,
        }
    )


def _tool(use: dict[str, Any]) -> Tool:
    errors = int(use["errors"]) if "errors" in use else None
    return Tool(errors, int(use["repeated_calls"]), dict.fromkeys(use.get("error_texts", ())))


def _attempt(card: dict[str, Any], setup: dict[str, Any], run: dict[str, Any]) -> SideRun:
    names = _texts(card, "suite", "card", "card_version", "card_hash")
    names |= _texts(setup, *_SETUP) | _texts(run, "run", "moment", "status")
    score, status = _amount(run, "score"), names.get("status", "scored")
    if status not in (("error", "pending") if score is None else ("scored",)) or (score or 0) > 100:
        raise ValueError(run)
    clues = json.dumps(asdict(VersionClues(**_texts(card["clues"])))) if "clues" in card else None
    return SideRun(
        suite=names["suite"],
        card=names["card"],
        version=Version(names.get("card_version"), names.get("card_hash"), clues),
        stack=tuple(sorted(_texts(setup.get("stack", {})).items())),
        run=names["run"],
        variant=names["variant"],
        model=names["model"],
        harness=names["harness"],
        batch=names.get("batch"),
        moment=names.get("moment"),
        version_id=None,
        status=status,
        score=score,
        is_oracle=run.get("oracle") is True,
        cost_usd=_amount(run, "cost_usd"),
        is_cost_estimated=run.get("is_cost_estimated") is True,
        duration_s=_amount(run, "duration_s"),
        judge=names.get("judge"),
        hardware=names.get("hardware"),
    )


def _texts(entry: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    found = {key: value for key, value in entry.items() if key in keys or not keys}
    if not all(isinstance(value, str) for value in found.values()):
        raise TypeError(found)
    return found


def _amount(entry: Mapping[str, Any], key: str) -> float | None:
    if key not in entry:
        return None
    if not math.isfinite(entry[key]) or (entry[key] < 0 and key == "score"):
        raise ValueError(key)
    return float(entry[key])


def _known(entry: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if value is not None}
