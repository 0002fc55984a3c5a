"""Judges the answers that the database holds, whichever file they came from.

Verdicts go into judgements/ beside the database, so sources stay as they are and a rebuild finds
them again.
"""

import asyncio
import datetime as dt
import json
import re
import sqlite3
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from benchdb._analysis.selection import Selection
from benchdb._cards.hashes import fingerprint
from benchdb._core.causes import WRONG_ANSWER
from benchdb._core.errors import BenchdbError
from benchdb._core.metrics import RESOURCES
from benchdb._core.reading.json_values import JsonObject, as_text
from benchdb._core.records import Run, Step
from benchdb._core.reviews import JUDGEMENTS_FOLDER, Review
from benchdb._core.settings import Settings
from benchdb._core.wording import count
from benchdb._execute.concurrency import work_through
from benchdb._execute.judge.client import JudgeClient, RefusedAnswerError, strict_object
from benchdb._execute.judge.judging import Judge
from benchdb._execute.judge.shown_run import ShownRun, UnjudgeableError, text
from benchdb._execute.judge.verdicts import is_met, one_line
from benchdb._execute.record.folders import slug, unique_mark
from benchdb._execute.run.answers import EndpointError
from benchdb._store.reviewed_runs import ReviewedRuns, holders

_FAULTS = (RefusedAnswerError, UnjudgeableError, EndpointError)
_MOST_CAUSES = 6
_EXAMPLES = 20
_NAMELESS = Run(run="", suite="", card="", status="scored")
_ANSWERED = """
    select runs.run, cards.suite, runs.cause, runs.metrics, runs.recorded
    from runs
    join card_versions on card_versions.id = runs.card_version_id
    join cards on cards.id = card_versions.card_id
    join run_texts using (run)
    where runs.status != 'error' and not runs.is_oracle and run_texts.answer is not null and {}
    order by runs.run
"""
_CASE = """
    select
        runs.model, runs.harness, coalesce(run_texts.prompt, card_versions.prompt),
        run_texts.answer, run_texts.expected, run_texts.contexts
    from runs
    join run_texts using (run)
    left join card_versions on card_versions.id = runs.card_version_id
    where runs.run = ?
"""


@dataclass(slots=True)
class Tally:
    """What one question to the judge came to."""

    question: str
    judged: int = 0
    judged_before: int = 0
    # Why a run has no verdict, by its id.
    faults: dict[str, str] = field(default_factory=dict)
    # None where the judge has no price.
    cost_usd: float | None = None


def criteria(settings: Settings, typed: Sequence[str]) -> dict[str, str]:
    """Each criterion by the name of its metric: those that were typed, else the settings'."""
    section = settings.fields.section("criteria")
    known = {name: section.required_text(name) for name in section}
    chosen = {}
    for one in map(str.strip, typed):
        if named := re.fullmatch(r"(\w[\w.-]*)=\s*(.+)", one, re.DOTALL):
            chosen[named[1]] = named[2]
        elif one in known:
            chosen[one] = known[one]
        elif " " in one:
            chosen[slug(one).replace("-", "_")] = one
        else:
            raise BenchdbError(f"benchdb.yml has no `{one}` under `criteria`. Give NAME=TEXT.")
    return chosen or known


class StoredRuns:
    def __init__(
        self,
        connection: sqlite3.Connection,
        db: Path,
        selection: Selection,
        judge: Judge,
        jobs: int,
    ) -> None:
        self._connection = connection
        self._folder = db.absolute().parent / JUDGEMENTS_FOLDER
        self._judge = judge
        self._jobs = jobs
        self._reviewed = ReviewedRuns(connection)
        condition, parameters = selection.sql()
        self._runs = connection.execute(_ANSWERED.format(condition), parameters).fetchall()
        if not self._runs:
            raise BenchdbError("None of these runs has an answer to judge. Ingest some that do.")

    def refuse_recorded(self, metric: str) -> None:
        """A judge adds a metric. Overruling what a file measured is for a person."""
        for run, _, _, measured, recorded in self._runs:
            own = json.loads(recorded)[1] if recorded else json.loads(measured or "{}")
            if metric in RESOURCES or (own or {}).get(metric) is not None:
                raise BenchdbError(f"{run} has its own metric {metric}. Choose another name.")

    def refuse_mixing(self, metric: str, criterion: str) -> None:
        """One metric answers one question, or a change of judge would be blamed on the app."""
        ending, chosen = self._ending(Tally(metric), criterion), {row[0] for row in self._runs}
        suites, files = {row[1] for row in self._runs}, self._counting_files(metric)
        others = [
            run
            for run, suite, *_ in self._connection.execute(_ANSWERED.format("1"))
            if suite in suites and run not in chosen and not files.get(run, ending).endswith(ending)
        ]
        if others:
            raise BenchdbError(
                f"Another criterion or judge gave {metric} to {count(len(others), 'other run')}. "
                "Judge the whole suite again, or choose another name."
            )

    def measure(self, metric: str, criterion: str) -> Tally:
        client = self._judge.client()

        async def ask(run: str) -> Review:
            shown, expected = self._shown_run(run, criterion)
            verdict, reason = await is_met(criterion + expected, shown, client)
            return self._review(run, reason, metrics={metric: verdict})

        runs = [row[0] for row in self._runs]
        return asyncio.run(self._ask_each(Tally(metric), criterion, runs, ask, client))

    def sort_wrong_answers(self) -> list[Tally]:
        by_suite: dict[str, list[str]] = {}
        for run, suite, cause, *_ in self._runs:
            if cause == WRONG_ANSWER:
                by_suite.setdefault(suite, []).append(run)
        return [asyncio.run(self._sort(suite, runs)) for suite, runs in by_suite.items()]

    async def _sort(self, suite: str, runs: list[str]) -> Tally:
        """The names are chosen once, so that later batches' causes can be counted with these."""
        tally = Tally(f"causes in {suite}")
        earlier = (entry.get("cause") for _, entry in self._earlier(f"*{self._ending(tally, '')}"))
        names = sorted(set(filter(None, earlier)) - {WRONG_ANSWER})
        client = self._judge.client()
        try:
            names = names or await self._name_causes(runs, client)
        except _FAULTS as error:
            return Tally(tally.question, faults=dict.fromkeys(runs, f"no cause was named: {error}"))

        async def ask(run: str) -> Review:
            choices = [*names, WRONG_ANSWER]
            shown, expected = self._shown_run(run, "")
            question = text("cause", expected=expected, causes=json.dumps(choices))
            schema = strict_object(
                reason={"type": "string"}, cause={"type": "string", "enum": choices}
            )
            cause, reason = await client.ask(shown, question, schema, partial(_chosen, choices))
            return self._review(run, reason, cause=cause)

        return await self._ask_each(tally, "", runs, ask, client)

    async def _name_causes(self, runs: list[str], client: JudgeClient) -> list[str]:
        steps = []
        for run in runs[:: -(-len(runs) // _EXAMPLES)]:
            _, _, prompt, answer, expected, _ = self._connection.execute(_CASE, (run,)).fetchone()
            case = f"{one_line(prompt or '', 300)} Expected: {one_line(expected or 'unknown', 100)}"
            steps += [Step("user", case), Step("assistant", one_line(answer, 300))]
        shown = ShownRun(replace(_NAMELESS, steps=steps), "(several)")
        name = {"type": "string"}
        listed = {"type": "array", "items": name, "minItems": 1, "maxItems": _MOST_CAUSES}
        question = text("causes", most=_MOST_CAUSES)
        return await client.ask(shown, question, strict_object(causes=listed), _names)

    def _shown_run(self, run: str, criterion: str) -> tuple[ShownRun, str]:
        """With a sentence that gives the expected answer, if there is one."""
        row = self._connection.execute(_CASE, (run,)).fetchone()
        model, harness, prompt, answer, expected, contexts = row
        steps = [Step("user", f"Context: {one}") for one in json.loads(contexts or "[]")]
        steps.append(Step("assistant", answer if answer.strip() else "(an empty answer)"))
        case = replace(_NAMELESS, model=model, harness=harness, steps=steps)
        shown = ShownRun(case, prompt or "(not recorded)", f"{criterion} {expected}")
        return shown, f"\nThe expected answer: {expected}" if expected else ""

    def _review(
        self, run: str, note: str, *, cause: str | None = None, metrics: Mapping[str, bool] = {}
    ) -> Review:
        by = self._judge.name
        review = Review(run=run, metrics=metrics, cause=cause, note=note, by=by, is_by_model=True)
        return self._reviewed.with_row(review)

    def _ending(self, tally: Tally, wording: str) -> str:
        """A file's name ends in a hash of the judge and its question, so a call can be resumed."""
        asked = json.dumps([tally.question, wording, self._judge.name, self._judge.setup()])
        return f"_{slug(tally.question)}_{fingerprint(asked)}.jsonl"

    def _earlier(self, pattern: str) -> Iterator[tuple[str, JsonObject]]:
        """Each entry with the name of its file, oldest first."""
        for path in sorted(self._folder.glob(pattern)):
            for line in path.read_bytes().splitlines():
                # Ingest reports a line that is broken.
                with suppress(ValueError, TypeError):
                    yield path.name, {**json.loads(line)}

    def _counting_files(self, question: str) -> dict[str, str]:
        """Of a run's verdicts on a question, however worded, the last one counts."""
        entries = [
            (name, entry)
            for name, entry in self._earlier(f"*_{slug(question)}_*.jsonl")
            if isinstance(entry.get("run"), str) and isinstance(entry.get("metrics", {}), dict)
        ]
        found = holders((self._reviewed.reach(entry), question) for _, entry in entries)
        return {held.run: entries[number][0] for number, held, _ in found}

    async def _ask_each(
        self,
        tally: Tally,
        wording: str,
        runs: list[str],
        ask: Callable[[str], Awaitable[Review]],
        client: JudgeClient,
    ) -> Tally:
        ending, files = self._ending(tally, wording), self._counting_files(tally.question)
        left = [run for run in runs if not files.get(run, "").endswith(ending)]
        tally.judged_before = len(runs) - len(left)
        if left:
            client.tell(f"Judging {count(len(left), 'run')} on {tally.question}.")
        today = f"{dt.datetime.now(dt.UTC):%Y-%m-%d}"
        path = self._folder / f"{today}_{unique_mark()}{ending}"

        async def judge(run: str) -> None:
            try:
                review = await ask(run)
            except _FAULTS as error:
                tally.faults[run] = str(error)
            else:
                self._folder.mkdir(exist_ok=True)
                with path.open("a", encoding="utf-8") as file:
                    file.write(json.dumps(review.to_entry()) + "\n")
                tally.judged += 1

        await work_through(left, judge, self._jobs)
        tally.cost_usd = client.usage()["cost_usd"]
        return tally


def _names(answer: JsonObject) -> list[str]:
    listed = answer.get("causes")
    names = (as_text(name) or "" for name in listed) if isinstance(listed, list) else ()
    unique = dict.fromkeys(one_line(name, 60).lower().rstrip(".") for name in names)
    if found := [name for name in unique if name not in ("", WRONG_ANSWER)]:
        return found[:_MOST_CAUSES]
    raise RefusedAnswerError('it gave no list of "causes"')


def _chosen(choices: list[str], answer: JsonObject) -> tuple[str, str]:
    cause = (as_text(answer.get("cause")) or "").strip().lower()
    if cause not in choices:
        raise RefusedAnswerError('"cause" was none of those listed')
    return cause, one_line(as_text(answer.get("reason")) or "", 600)
