"""One results file: a run for each task, and a suite for each task whose samples are whole."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import project_name
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import JsonObject, as_object, as_objects, as_text
from benchdb._core.records import CardVersion, Problem, Record, ReportedFigure, Run, VersionClues
from benchdb._core.wording import some
from benchdb._formats.discovery import Unit
from benchdb._formats.lm_eval.metrics import Figure, figures_of
from benchdb._formats.lm_eval.samples import SAMPLES_NAME, TaskSamples, read_rows
from benchdb._formats.lm_eval.setup import Setup
from benchdb._formats.scales import UNKNOWN_SCALE
from benchdb._formats.variants import digest

_PROMPT_KEYS = ("description", "doc_to_text", "doc_to_choice", "doc_to_target")
_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-f]+")


def read_results(unit: Unit) -> Iterator[Record]:
    document = as_object(read_json(unit.path))
    if as_object(document.get("results")) and "model" in as_object(document.get("config")):
        yield from _Results(document, unit).records()
    else:
        message = (
            "looks like lm-eval's results but lacks `results` or `config.model`, and was passed "
            "over. Restore the file, or write its figures as a table."
        )
        yield Problem(path=unit.path, severity="warning", message=message)


class _Results:
    def __init__(self, document: JsonObject, unit: Unit) -> None:
        self._document, self._unit = document, unit
        scope = unit.scope
        self._setup = Setup(document, unit.path, scope.settings)
        project = unit.context or project_name(scope, unit.path)
        self._suite = scope.suite(unit.path, own=f"lm-eval:{project}")
        self._figures = {
            name: figures_of(name, document, scope.settings) for name in document["results"]
        }
        self._members = {
            name: [str(member) for member in members]
            for name, members in as_object(document.get("group_subtasks")).items()
            if members and isinstance(members, list)
        }
        groups = {*self._members, *as_object(document.get("groups"))}
        self._tasks = [name for name in self._figures if name not in groups]
        self._tasks_in = {group: self._below(group) & set(self._tasks) for group in self._members}

    def records(self) -> Iterator[Record]:
        names = (SAMPLES_NAME.fullmatch(os.path.basename(path)) for path in self._unit.files[1:])
        files = {
            name[1]: path for name, path in zip(names, self._unit.files[1:], strict=True) if name
        }
        for task in self._tasks:
            yield from self._task(task)
            yield from self._samples(task, files.pop(task, None))
        for path in files.values():
            yield self._warning("its results file has no such task. Restore that file.", path)
        yield from self._reported()
        if not self._setup.is_model_named:
            yield self._warning(
                f"names no model, so it counts as {self._setup.model} with every file like it. "
                "Add `model` to its `config.model_args`."
            )
        leads = [lead for task in self._tasks for lead in self._figures[task][:1]]
        if unknown := sorted(
            {lead.metric for lead in leads if lead.value is not None and lead.score is None}
        ):
            yield self._warning(
                f"tasks that have only {some(unknown)} stay pending, as that has no known scale. "
                f"To rank them, write `max_scores: {{{unknown[0]}: MAXIMUM}}` in benchdb.yml, and "
                "list this folder under `folders`."
            )

    def _below(self, group: str) -> set[str]:
        found: set[str] = set()
        pending = [group]
        while pending:
            new = set(self._members.get(pending.pop(), ())) - found
            found |= new
            pending += new
        return found

    def _batch(self, suite: str, task: str) -> dict[str, Any]:
        setup = self._setup
        return {
            "suite": suite,
            "batch": setup.batch,
            "variant": setup.variant(task),
            "model": setup.model,
            "harness": setup.harness,
            "started_at": setup.started_at,
        }

    def _task(self, task: str) -> Iterator[Record]:
        setup, figures = self._setup, self._figures[task]
        config = as_object(setup.of_task("configs", task))
        version = setup.of_task("versions", task)
        label = None if version in (None, "N/A", "Yaml") else str(version).removesuffix(".0")
        prompt = _MEMORY_ADDRESS.sub("", json.dumps([config.get(key) for key in _PROMPT_KEYS]))
        # Another leading metric is another rubric.
        card_hash = digest([label, prompt, figures and figures[0].name])
        tags = [f"group:{group}" for group, tasks in self._tasks_in.items() if task in tasks]
        own_tags = config.get("tag")
        tags += filter(None, map(as_text, own_tags if isinstance(own_tags, list) else [own_tags]))
        yield CardVersion(
            suite=self._suite,
            card=task,
            label=label,
            card_hash=card_hash,
            prompt=as_text(config.get("doc_to_text")),
            tags=tags,
        )
        run = Run(
            run=f"{task}/{setup.model}/{setup.id}",
            **self._batch(self._suite, task),
            card=task,
            version=VersionClues(label=label, card_hash=card_hash),
            status="error",
            outcome="lm-eval gave no finite figure",
            samples=setup.sample_count(task),
            criteria=[figure.criterion(figure.value) for figure in figures],
            stack=setup.stack,
            details={"metric": figures[0].name, "results": self._document["results"][task]}
            if figures
            else {},
        )
        if "bypass" in {key.partition(",")[0] for key in as_object(setup.of_task("results", task))}:
            run.status, run.outcome = "pending", "lm-eval ran with --predict_only"
        elif figures and (lead := figures[0]).value is not None:
            maximum = lead.scale.maximum
            run.points, run.max_points = lead.scale.points(lead.value), maximum
            run.status, run.outcome = ("scored", None) if maximum else ("pending", UNKNOWN_SCALE)
            # A standard error of 0 says only that every sample agreed.
            if maximum and lead.standard_error and lead.standard_error > 0:
                run.standard_error = 100 * lead.standard_error / maximum
        yield run

    def _samples(self, task: str, path: str | None) -> Iterator[Record]:
        figures, scope = self._figures[task], self._unit.scope
        inline = as_objects(self._setup.of_task("samples", task))
        if not (path or inline) or not figures or figures[0].score is None:
            return
        # Never the suite of the figures, where the task would count twice.
        named = scope.chosen_suite or scope.settings.suite
        batch = self._batch(f"{named}/{task}" if named else f"lm-eval:{task}", task)
        if batch["suite"] == self._suite:
            batch["suite"] += "/samples"
        try:
            rows = read_rows(path) if path else inline
            samples = TaskSamples(task, rows, figures, self._setup, path or self._unit.path)
        except InputError as error:
            message = f"{error.message} Only the task's own figure counts."
            yield Problem(path=error.path, line=error.line, severity="warning", message=message)
            return
        yield from samples.records(batch)
        yield _reported(batch, task, figures[0], is_headline=True)

    def _reported(self) -> Iterator[ReportedFigure]:
        """A batch's headline is its one task's figure, or that of a group of all its tasks."""
        by_variant: dict[str, set[str]] = {}
        for task in self._tasks:
            by_variant.setdefault(self._setup.variant(task), set()).add(task)
        for name, figures in self._figures.items():
            tasks = self._tasks_in.get(name, {name} & set(self._tasks))
            if figures and tasks:
                batch = self._batch(self._suite, min(tasks))
                is_headline = tasks == by_variant[batch["variant"]]
                if is_headline or name in self._tasks_in:
                    yield _reported(batch, name, figures[0], is_headline=is_headline)

    def _warning(self, message: str, path: str | None = None) -> Problem:
        return Problem(path=path or self._unit.path, severity="warning", message=message)


def _reported(
    batch: dict[str, Any], name: str, figure: Figure, *, is_headline: bool
) -> ReportedFigure:
    return ReportedFigure(
        **batch,
        name=f"{name} {figure.name}",
        value=figure.value,
        score=figure.score,
        is_headline=is_headline,
    )
