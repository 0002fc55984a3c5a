"""A review's folder with no meta.yaml, as a run. The candidate branch stands as the model."""

import os
from collections.abc import Iterator

from benchdb._core.folders import Folder, list_folder
from benchdb._core.reading.fields import load_json
from benchdb._core.reading.values import version_label
from benchdb._core.records import Record, Run, VersionClues
from benchdb._formats.discovery import Unit
from benchdb._formats.scorecard import files
from benchdb._formats.scorecard.files import read_subject
from benchdb._formats.scorecard.reading import Scorecard, load_scorecard
from benchdb._formats.scorecard.review import review_card
from benchdb._formats.side_files import side_files

_ENOUGH_TO_RECOGNISE = 64 * 1024
_NAMES = frozenset({files.EVIDENCE, files.SCORECARD})
_META_NAMES = frozenset({"meta.yaml", "meta.yml"})


class ScorecardFormat:
    name = "scorecard"

    def find(self, folder: Folder) -> Iterator[Unit]:
        # A unit is a file, not the folder: evidence may lie at the top of a whole project.
        if not _NAMES.isdisjoint(map(str.lower, folder.files)):
            paths = _review_files(folder)
            if paths and _belongs_to_parent(folder):
                yield from side_files(folder, map(os.path.basename, paths))
            elif paths:
                yield Unit(paths[0], paths, folder.scope)

    def read(self, unit: Unit) -> Iterator[Record]:
        paths = {os.path.basename(path).lower(): path for path in unit.files}
        evidence = paths.get(files.EVIDENCE)
        if files.SCORECARD in paths:
            scorecard = load_scorecard(paths[files.SCORECARD], evidence)
        else:
            scorecard = _unscored(unit.path)
        folder = os.path.dirname(evidence or unit.path)
        if evidence is None and os.path.basename(folder) == files.RESULTS:
            folder = os.path.dirname(folder)
        yield _run(scorecard, folder, unit.scope.suite(folder, declared=scorecard.suite))
        yield from scorecard.problems


def _review_files(folder: Folder) -> tuple[str, ...]:
    """Its scorecard, then its evidence, as far as it has them."""
    if not _META_NAMES.isdisjoint(map(str.lower, folder.files)):
        return ()
    evidence = files.named(folder.files, files.EVIDENCE)
    is_evidence = bool(evidence and files.looks_like_evidence(_head(folder, evidence)))
    places = [folder]
    if evidence and files.RESULTS in folder.folders:
        places.append(folder.child(files.RESULTS))
    evidence_paths = (os.path.join(folder.path, evidence),) if evidence else ()
    for place in places:
        name = files.named(place.files, files.SCORECARD)
        # Beside evidence, a scorecard too damaged to recognise is a problem to report.
        if name and (is_evidence or files.looks_like_scorecard(_head(place, name))):
            return (os.path.join(place.path, name), *evidence_paths)
    return evidence_paths if is_evidence else ()


def _head(folder: Folder, name: str) -> bytes:
    return folder.head(name, _ENOUGH_TO_RECOGNISE)


def _belongs_to_parent(folder: Folder) -> bool:
    above, name = os.path.split(folder.path)
    if name != files.RESULTS or folder.path == folder.scope.source:
        return False
    return not files.named(folder.files, files.EVIDENCE) and bool(
        _review_files(list_folder(above, folder.scope))
    )


def _unscored(path: str) -> Scorecard:
    evidence = load_json(path)
    evidence.refuse_later_format()
    review = review_card()
    card = evidence.text("card") or review.id
    label, suite = (review.label, review.suite) if card == review.id else (None, None)
    return Scorecard(
        card=card,
        suite=evidence.text("suite") or suite,
        version=VersionClues(label=version_label(evidence.text("card_version")) or label),
        points=None,
        max_points=0,
        criteria=(),
        verdict="the evidence has no scorecard yet",
        about=evidence,
    )


def _run(scorecard: Scorecard, folder: str, suite: str) -> Run:
    about, folder_name = read_subject(scorecard.about), os.path.basename(folder)
    subject, branch = about["variant"], about["model"]
    about["model"] = branch or folder_name
    names = dict.fromkeys(filter(None, (subject, folder_name, branch)))
    # A default suite depends on the folder that was ingested, so the key does without it if it can.
    start = [scorecard.card] if subject and branch else [suite, scorecard.card]
    return Run(
        run="/".join([*start, *names]),
        suite=suite,
        card=scorecard.card,
        version=scorecard.version,
        **about,
        status="pending" if scorecard.points is None else "scored",
        points=scorecard.points,
        max_points=None if scorecard.points is None else scorecard.max_points,
        outcome=scorecard.verdict,
        criteria=scorecard.criteria,
        details=scorecard.details,
    )
