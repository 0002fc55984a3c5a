"""One run and its evidence."""

import json
import posixpath
import shlex
from pathlib import PurePosixPath

from benchdb._analysis.search import Query
from benchdb._store.transcripts import as_lines, read_steps, without_colour
from benchdb._web.components import matches, reviews
from benchdb._web.components.answers import side_by_side
from benchdb._web.components.excerpts import Excerpt, excerpt
from benchdb._web.components.measures import metrics_of, usual_measure
from benchdb._web.components.paging import Page, Pages, page_of
from benchdb._web.components.steps import ROOM_ON_A_PAGE, in_reading_order
from benchdb._web.visit import MissingError, Row, Visit

IMAGE_TYPES = {
    ".gif": "image/gif",
    ".jpeg": "image/jpeg",
    ".jpg": "image/jpeg",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}
_OF_THE_CASE = ("prompt", "answer", "expected", "contexts", "reason")
_ARTIFACTS_ON_A_PAGE = 30
_CRITERIA_ON_A_PAGE = 50
_MOST_NEIGHBOURS = 40
_MOST_JUDGES = 8
_MOST_AWARDS = 100
# In bytes. With the transcript's and the answers', these keep a page under 500 KB.
_ROOM_FOR_EVIDENCE = 30_000
_ROOM_FOR_A_TEXT = 8000
_CHARACTERS_ON_A_PAGE = 80_000


def build(visit: Visit) -> Row:
    run = read_run(visit, visit.text("run") or "")
    if visit.text("step") or visit.text("text"):
        return _whole_text(visit, run)
    query = Query(visit.text("q") or "")
    criteria = None if run["criteria"] is None else _criteria(visit, run, query)
    is_comparable = run["expected"] is not None and run["answer"] is not None
    others = visit.rows("run.others", run)
    return {
        "run": run,
        "suite": run["suite"],
        "annotations": visit.if_allowed(visit.rows, "run.annotations", run) or [],
        "commands": _next_commands(visit, run) if run["status"] == "pending" else {},
        "measure": usual_measure(visit, run["suite"]),
        "metrics": metrics_of(visit, run["suite"]),
        "reviews": visit.if_allowed(visit.rows, "reviews.of_run", run) or [],
        "review": visit.token and visit.if_allowed(reviews.forms, visit, run),
        "documents": run["samples"] and visit.row("run.documents", run),
        # A search marks its matches in the plain texts instead.
        "answers": is_comparable
        and not query.phrase
        and side_by_side(run["expected"], run["answer"]),
        "criteria": criteria,
        "judgements": criteria and visit.if_allowed(_judgements, visit, run, query),
        "texts": {
            name: excerpt(text, _ROOM_FOR_A_TEXT, query.spans(text))
            for name in (*_OF_THE_CASE, "outcome", "notes", "review", "fields")
            if (text := _named_text(visit, run, name))
        },
        "artifacts": visit.if_allowed(_artifacts, visit, run),
        "transcript": visit.if_allowed(_transcript, visit, run, query),
        "search": query.phrase and visit.if_allowed(matches.neighbours, visit, run["run"]),
        "repeats": visit.rows("run.repeats", run),
        "others": others[:_MOST_NEIGHBOURS],
        "other_count": len(others),
    }


def read_run(visit: Visit, name: str) -> Row:
    """The run with its texts, criteria and stack, which are None where they may not be seen."""
    run = visit.row("run.run", run=name)
    if run is None:
        raise MissingError(f"There is no run “{name}”.")
    texts = visit.if_allowed(visit.row, "run.texts", run) or dict.fromkeys(_OF_THE_CASE)
    run |= {name: texts[name] for name in _OF_THE_CASE}
    run["contexts"] = "\n\n".join(json.loads(run["contexts"] or "[]"))
    run["criteria"] = visit.if_allowed(visit.rows, "run.criteria", run)
    run["stack"] = visit.if_allowed(visit.rows, "run.stack", run)
    return run


def evidence_of(row: Row, room: int, query: Query | None = None) -> Excerpt:
    """A judge reasons from the top. Anything else is a program's log, whose verdict comes last."""
    text = without_colour(row["evidence"] or "")
    row["is_log"] = row["kind"] != "judged"
    return excerpt(text, room, query.spans(text) if query else (), favours_end=row["is_log"])


def _criteria(visit: Visit, run: Row, query: Query) -> Page[Row]:
    rows = _hits_first(run["criteria"], query, _CRITERIA_ON_A_PAGE)
    page = page_of(visit, rows, _CRITERIA_ON_A_PAGE, "criteria")
    for row in page.items:
        room = min(_ROOM_FOR_A_TEXT, _ROOM_FOR_EVIDENCE // len(page.items))
        row["excerpt"] = evidence_of(row, room, query)
    return page


def _hits_first(rows: list[Row], query: Query, shown: int) -> list[Row]:
    """Where not all rows fit, so that what a search found is among those that do."""
    if query.phrase is None or len(rows) <= shown:
        return rows
    phrase = query.phrase

    def remoteness(row: Row) -> tuple[bool, bool]:
        text = f"{row['criterion']}: {row['evidence'] or ''}"
        return not phrase.search(text), not query.spans(text, 1)

    return sorted(rows, key=remoteness)


def _judgements(visit: Visit, run: Row, query: Query) -> list[Row]:
    judgements = visit.rows("run.judgements", run)
    shown = judgements[:_MOST_JUDGES]
    for judgement in shown:
        judgement["awards"] = visit.rows("run.awards", judgement, limit=_MOST_AWARDS // len(shown))
        for row in judgement["awards"]:
            room = _ROOM_FOR_EVIDENCE // (len(shown) * len(judgement["awards"]))
            row["excerpt"] = evidence_of(row, min(room, _ROOM_FOR_A_TEXT), query)
        judgement["how"] = as_lines(judgement["details"] or "")[:400]
    return shown


def _artifact_text(visit: Visit, run: Row, name: str) -> str | None:
    found = visit.row("run.artifact", run, name=name)
    content = found and found["content"]
    return without_colour(content.decode(errors="replace")) if content else None


def _artifacts(visit: Visit, run: Row) -> Page[Row]:
    page = page_of(visit, visit.rows("run.artifacts", run), _ARTIFACTS_ON_A_PAGE, "artifacts")
    for artifact in page.items:
        length = _ROOM_FOR_EVIDENCE // len(page.items) // 2
        artifact |= visit.row("run.artifact_start", run, name=artifact["name"], length=length) or {}
        suffix = PurePosixPath(artifact["name"]).suffix.lower()
        artifact["is_image"] = artifact["is_kept"] and suffix in IMAGE_TYPES
        if artifact["is_kept"] and not artifact["is_image"] and b"\0" not in artifact["start"]:
            artifact["text"] = without_colour(artifact["start"].decode(errors="replace"))
    return page


def _transcript(visit: Visit, run: Row, query: Query) -> Row:
    steps = in_reading_order(visit.call(read_steps, run["run"]))
    pages = Pages((shown.size for shown in steps), ROOM_ON_A_PAGE)

    def address(page: int | None) -> str:
        return visit.here({"page": page, "at": None})

    wanted = visit.number("at", 0)
    index = next((n for n, shown in enumerate(steps) if shown.number == wanted), None)
    number = visit.number("page") if index is None else pages.holding(index)
    page = pages.page(steps, number, address)
    has_phrase = query.phrase and any(query.phrase.search(shown.text) for shown in steps)
    marked = set()
    for place, shown in enumerate(steps):
        if query.phrase and (not has_phrase or query.phrase.search(shown.text)):
            shown.marks = query.spans(shown.text)
            marked |= {pages.holding(place)} if shown.marks else set()
    here = pages.holding(page.start - 1)
    earlier, later = {n for n in marked if n < here}, {n for n in marked if n > here}
    failures = {}
    for place, shown in enumerate(steps):
        if shown.has_failed:
            holder = pages.holding(place)
            is_here = page.start <= place + 1 <= page.end
            elsewhere = "" if is_here else address(holder if holder > 1 else None)
            failures[shown.number] = (shown.step.tool, f"{elsewhere}#step-{shown.number}")
    addresses = [link for _, link in failures.values()]
    return {
        "page": page,
        "wanted": wanted,
        "previous_match": earlier and address(max(earlier)),
        "next_match": later and address(min(later)),
        "failures": failures,
        "next_failure": dict(zip(failures, addresses[1:], strict=False)),
    }


def _next_commands(visit: Visit, run: Row) -> dict[str, str]:
    """Ways to score a pending run, each with its commands. Paths are from the database's folder."""
    source = visit.if_allowed(visit.row, "run.source", run)
    base = source["path"] if source else "."
    is_own_source = posixpath.basename(base) == run["path"]
    path = shlex.quote(base if is_own_source else posixpath.normpath(f"{base}/{run['path']}"))
    ingest = "benchdb ingest" if base == "." else f"benchdb ingest {shlex.quote(base)}"
    ways = {}
    if run["format"] == "native":
        ways["Fill in the open rows of its score.md, then:"] = f"benchdb score {path}"
        if any(row["kind"] == "judged" and row["points"] is None for row in run["criteria"] or ()):
            ways["Or have a model judge them:"] = f"benchdb judge {path} --profile JUDGE"
    elif run["format"] == "inspect" and run["outcome"] == "not scored":
        ways["Have Inspect score its log:"] = f"inspect score {path}"
    return {way: f"{command}\n{ingest}" for way, command in ways.items()}


def _named_text(visit: Visit, run: Row, name: str) -> str | None:
    if name in (*_OF_THE_CASE, "outcome", "notes"):
        return None if run[name] is None else without_colour(str(run[name]))
    if name == "artifact":
        return _artifact_text(visit, run, visit.text("name") or "")
    if name == "fields":
        return as_lines(run["details"] or "")
    # In another tool's results, a file of this name is the agent's own work.
    if name == "review" and run["format"] == "native":
        return visit.if_allowed(_artifact_text, visit, run, "review.md")
    if name == "evidence":
        position, judge = visit.number("criterion"), visit.text("judge")
        query = "run.awards" if judge else "run.criteria"
        rows = visit.rows(query, run, judge=judge, limit=-1)
        return next((row["evidence"] for row in rows if row["position"] == position), None)
    return None


def _whole_text(visit: Visit, run: Row) -> Row:
    if name := visit.text("text"):
        text, title = _named_text(visit, run, name), visit.text("name") or name.capitalize()
        if text is None:
            raise MissingError(f"This run has no such text as “{name}”.")
    else:
        steps, number = visit.call(read_steps, run["run"]), visit.number("step")
        if number > len(steps):
            raise MissingError(f"This run has no step {number}.")
        step = steps[number - 1]
        text, title = step.text, f"Step {number}: {step.tool or step.kind}"
    page = page_of(visit, text, _CHARACTERS_ON_A_PAGE)
    return {"template": "step", "run": run, "suite": run["suite"], "title": title, "text": page}
