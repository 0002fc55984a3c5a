"""One results file: a run for each task, and a suite for each task whose samples are whole."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.folders import project_name
from benchdb._core.reading.files import read_json, read_json_lines
from benchdb._core.reading.json_values import JsonObject, as_list, as_object, as_objects, as_text
from benchdb._core.records import CardVersion, Problem, Record, ReportedFigure, Run, VersionClues
from benchdb._core.wording import some
from benchdb._formats.discovery import Unit
from benchdb._formats.lm_eval.metrics import Figure, figures_of, has_several_filters
from benchdb._formats.lm_eval.samples import SAMPLES_NAME, TaskSamples
from benchdb._formats.lm_eval.setup import Setup
from benchdb._formats.variants import digest

_PROMPT_KEYS = ("description", "doc_to_text", "doc_to_choice", "doc_to_target")
_MEMORY_ADDRESS = re.compile(r" at 0x[0-9a-f]+")
# Before 0.4.2 a file lists no groups, and only its tasks' names tell these.
_FAMILIES = {
    "hendrycksTest-": "mmlu",
    "mmlu_": "mmlu",
    "blimp_": "blimp",
    "crows_pairs_": "crows_pairs",
}


def read_results(unit: Unit, project: str, varied: list[str]) -> Iterator[Record]:
    """varied are the tasks that other files ran this system on, under other token limits."""
    document = as_object(read_json(unit.files[0]))
    if as_object(document.get("results")) and "model" in as_object(document.get("config")):
        yield from _Results(document, unit, project, varied).records()
    else:
        message = (
            "looks like lm-eval's results but lacks `results` or `config.model`, and was passed "
            "over. Restore the file, or write its figures as a table."
        )
        yield Problem.warning(unit.path, message)


class _Results:
    def __init__(self, document: JsonObject, unit: Unit, project: str, varied: list[str]) -> None:
        self._document, self._unit, self._varied = document, unit, varied
        scope = unit.scope
        self._setup = Setup(document, unit.path, scope.settings)
        project = project or project_name(scope, unit.path)
        self._suite = scope.suite(unit.path, own=f"lm-eval:{project}")
        self._figures = {name: figures_of(name, document) for name in document["results"]}
        self._members = {
            name: [str(member) for member in members]
            for name, members in as_object(document.get("group_subtasks")).items()
            if members and isinstance(members, list)
        }
        groups = {*self._members, *as_object(document.get("groups"))}
        self._tasks = [name for name in self._figures if name not in groups]
        # Narrowest first.
        below = sorted(
            ((group, self._below(group)) for group in self._members), key=lambda each: len(each[1])
        )
        self._tasks_in = {group: members & set(self._tasks) for group, members in below}
        # Among other tasks, one with several filters adds its first to their common score.
        self._has_mains = not all(has_several_filters(self._figures[task]) for task in self._tasks)
        self._variants: dict[str, str] = {}

    def records(self) -> Iterator[Record]:
        files = {
            name[1]: path
            for path in self._unit.files[1:]
            if (name := SAMPLES_NAME.fullmatch(os.path.basename(path)))
        }
        unknown = []
        for task in self._tasks:
            samples = None
            try:
                samples = self._samples(task, files.pop(task, None))
            except InputError as error:
                yield Problem.despite(error, "Only the task's own figure counts.")
            self._variants[task] = self._setup.variant(task, samples.digest if samples else None)
            unknown += [task] * (samples is None and self._setup.is_on_chosen_samples(task))
            if samples and samples.figures:
                batch = self._batch(self._suite_of_samples(task), task)
                yield from samples.records(batch)
                yield _reported(batch, task, samples.figures[0], is_headline=True)
            yield from self._task(task, has_samples=bool(samples and samples.figures))
        for path in files.values():
            yield Problem.warning(path, "its results file has no such task. Restore that file.")
        yield from self._reported()
        if not self._setup.is_model_named:
            yield Problem.warning(
                self._unit.path,
                f"names no model, so it counts as {self._setup.model} with every file like it. "
                "Add `model` to its `config.model_args`.",
            )
        if unknown:
            yield Problem.warning(
                self._unit.path,
                f"does not say which documents of {some(unknown)} were chosen, so it is ranked "
                "with no other file. Run lm_eval with --log_samples.",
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
            "variant": self._variants[task],
            "setup": setup.setup(task, self._varied if suite == self._suite else [task]),
            "model": setup.model,
            "harness": setup.harness,
            "started_at": setup.started_at,
        }

    def _group(self, task: str) -> str | None:
        """The widest group with a figure of its own, as MMLU has; else the narrowest."""
        if "group_subtasks" not in self._document:
            return next((name for start, name in _FAMILIES.items() if task.startswith(start)), None)
        groups = [group for group, tasks in self._tasks_in.items() if task in tasks]
        with_figure = [group for group in groups if self._figures.get(group)]
        return with_figure[-1] if with_figure else next(iter(groups), None)

    def _task(self, task: str, *, has_samples: bool) -> Iterator[Record]:
        setup, figures = self._setup, self._figures[task]
        config = as_object(setup.of_task("configs", task))
        version = setup.of_task("versions", task)
        label = None if version in (None, "N/A", "Yaml") else str(version).removesuffix(".0")
        prompt = _MEMORY_ADDRESS.sub("", json.dumps([config.get(key) for key in _PROMPT_KEYS]))
        # Another leading metric is another rubric.
        card_hash = digest([label, prompt, figures and figures[0].key])
        tags = [f"group:{group}" for group, tasks in self._tasks_in.items() if task in tasks]
        tags += filter(None, map(as_text, as_list(config.get("tag"))))
        yield CardVersion(
            suite=self._suite,
            card=task,
            label=label,
            card_hash=card_hash,
            prompt=as_text(config.get("doc_to_text")),
            tags=tags,
            group=self._group(task),
        )
        for figure in figures:
            yield figure.definition(self._suite, is_main=self._has_mains and figure is figures[0])
        run = Run(
            run=f"{task}/{setup.model}/{setup.id}",
            **self._batch(self._suite, task),
            card=task,
            version=VersionClues(label=label, card_hash=card_hash),
            status="error",
            outcome="lm-eval gave no finite figure",
            samples=setup.sample_count(task),
            stack=setup.stack(task),
            details={"metric": figures[0].name, "results": self._document["results"][task]}
            if figures
            else {},
        )
        if has_samples:
            suite = self._suite_of_samples(task).removeprefix("lm-eval:")
            run.details = {**run.details, "samples_suite": suite}
        if "bypass" in {key.partition(",")[0] for key in as_object(setup.of_task("results", task))}:
            run.status, run.outcome = "pending", "lm-eval ran with --predict_only"
        elif figures and (lead := figures[0]).value is not None:
            run.status, run.outcome = "scored", None
            run.metrics = {figure.name: figure.value for figure in figures}
            # A standard error of 0 says only that every sample agreed.
            if self._has_mains and lead.is_share and (lead.standard_error or 0) > 0:
                run.standard_error = 100 * (lead.standard_error or 0)
        yield run

    def _samples(self, task: str, path: str | None) -> TaskSamples | None:
        figures, inline = self._figures[task], as_objects(self._setup.of_task("samples", task))
        if not (path or inline) or not figures or figures[0].value is None:
            return None
        rows = list(map(as_object, read_json_lines(path))) if path else inline
        return TaskSamples(task, rows, figures, self._setup, path or self._unit.path)

    def _suite_of_samples(self, task: str) -> str:
        """Never the suite of the figures, where the task would count twice."""
        named = self._unit.scope.chosen_suite or self._unit.scope.settings.suite
        suite = f"{named}/{task}" if named else f"lm-eval:{task}"
        return f"{suite}/samples" if suite == self._suite else suite

    def _reported(self) -> Iterator[ReportedFigure]:
        """A batch's headline is its one task's figure, or that of a group of all its tasks."""
        by_variant: dict[str, set[str]] = {}
        for task in self._tasks:
            by_variant.setdefault(self._variants[task], set()).add(task)
        for name, figures in self._figures.items():
            tasks = self._tasks_in.get(name, {name} & set(self._tasks))
            if figures and tasks:
                batch = self._batch(self._suite, min(tasks))
                is_headline = tasks == by_variant[batch["variant"]]
                if is_headline or name in self._tasks_in:
                    yield _reported(batch, name, figures[0], is_headline=is_headline)


def _reported(
    batch: dict[str, Any], name: str, figure: Figure, *, is_headline: bool
) -> ReportedFigure:
    return ReportedFigure(
        **batch,
        name=f"{name} {figure.name}",
        value=figure.value,
        metric=figure.name,
        is_headline=is_headline,
    )
