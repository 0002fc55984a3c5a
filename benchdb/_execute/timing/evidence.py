"""Enters a timing into evidence.json, in the inputs that the card marks as `measured_by`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchdb._cards.weighted.evidence import open_section, spellings
from benchdb._cards.weighted.rubric import WeightedRubric
from benchdb._core.errors import BenchdbError
from benchdb._execute.record.scorecards import blank_evidence, card_for, rubric_of, write_json
from benchdb._execute.timing.measuring import Timing
from benchdb._execute.timing.rendering import timing_data
from benchdb._formats.scorecard import files


@dataclass(frozen=True, slots=True)
class EvidenceFile:
    path: Path
    rubric: WeightedRubric
    blank: str

    def content(self) -> dict[str, Any]:
        return files.load_evidence(self.path) if self.path.exists() else json.loads(self.blank)


def open_evidence(folder: Path, card: str | None, root: Path) -> EvidenceFile:
    """Refuses what it can now, before minutes are spent on timing."""
    chosen = card_for(folder, card, root)
    rubric = rubric_of(chosen)
    if not any(item.measured_by for item in rubric.inputs()):
        raise BenchdbError(f"No input of {chosen.id} has `measured_by`. Leave out --evidence.")
    path = Path(files.find_file(folder, files.EVIDENCE) or folder / files.EVIDENCE)
    evidence = EvidenceFile(path, rubric, blank_evidence(chosen))
    evidence.content()
    return evidence


def enter_timing(evidence: EvidenceFile, timing: Timing) -> None:
    headline = timing.headline
    spreads = {
        "speedup": headline.speedup,
        "baseline_s": headline.baseline.as_used_s,
        "candidate_s": headline.candidate.as_used_s,
    }
    # Read again, since its author may have worked on it while the commands ran.
    content = evidence.content()
    value: float | None
    for dimension in evidence.rubric.dimensions:
        for item in dimension.inputs:
            if item.measured_by in spreads:
                spread = spreads[item.measured_by]
                value, repeats = spread.median, list(spread.runs)
            elif item.measured_by and headline.agreement.agree is not None:
                # Null where the numbers cannot be paired, so that no older figure is scored.
                value, repeats = headline.agreement.max_difference, []
            else:
                continue
            section = open_section(content, dimension)
            _put(section, item.name, value)
            if item.median_of:
                _put(section, item.median_of, repeats)
    _put(content, "timing", timing_data(timing))
    evidence.path.parent.mkdir(parents=True, exist_ok=True)
    write_json(evidence.path, content)


def _put(mapping: dict[str, Any], name: str, value: Any) -> None:
    mapping[next(iter(spellings(mapping, name)), name)] = value
