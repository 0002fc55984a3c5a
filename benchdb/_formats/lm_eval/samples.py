"""A task's samples: a card for each document, so that two models can be paired on them."""

import math
import re
import statistics
from collections.abc import Iterator
from typing import Any

from benchdb._core.errors import InputError
from benchdb._core.reading.json_values import JsonObject, as_list, as_number, as_object, as_text
from benchdb._core.records import CardVersion, Record, Run, Step, VersionClues
from benchdb._formats.lm_eval.metrics import Figure, filter_names, has_several_filters
from benchdb._formats.lm_eval.setup import Setup
from benchdb._formats.tags import tags_among
from benchdb._formats.variants import digest

TIMESTAMP = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
SAMPLES_NAME = re.compile(rf"samples_(.+)_({TIMESTAMP})\.jsonl")
_NO_MATCH = "[invalid]"
_QUESTION_KEYS = ("question", "Question", "query", "problem", "prompt", "input", "text")


class TaskSamples:
    def __init__(
        self, task: str, rows: list[JsonObject], figures: list[Figure], setup: Setup, path: str
    ) -> None:
        """Raises InputError unless the rows are all those from which the leading figure came."""
        self._task, self._setup = task, setup
        filters = filter_names(as_object(setup.of_task("configs", task)))
        self._documents: dict[str, dict[str, JsonObject]] = {}
        for row in rows:
            own = self._documents.setdefault(str(row.get("doc_id")), {})
            # Rows of 2024 name no filter, and come in the order of the task's filters.
            own.setdefault(as_text(row.get("filter")) or filters[len(own) % len(filters)], row)
        lead = figures[0]
        values = [_value(own, lead) for own in self._documents.values() if lead.filter in own]
        expected = setup.sample_count(task) or len(self._documents)
        if len(values) != expected or len(self._documents) != expected or not values:
            cause = f"holds {len(values):,} of the task's {expected:,} samples. Restore the file."
            raise InputError(path, cause)
        # A perplexity or a BLEU is no mean, and its rows hold only what it is made from.
        self.figures = [figure for figure in figures if self._is_mean(figure)]
        if lead.is_share and lead not in self.figures:
            raise InputError(path, f"the task's {lead.name} is not the mean of these samples.")
        self.digest = digest(
            sorted(digest(own[lead.filter].get("doc")) for own in self._documents.values())
        )

    def _is_mean(self, figure: Figure) -> bool:
        values = [_value(own, figure) for own in self._documents.values()]
        known = [
            one for one in values if one is not None and (not figure.is_share or 0 <= one <= 1)
        ]
        if figure.value is None or len(known) < len(values):
            return False
        return math.isclose(statistics.fmean(known), figure.value, abs_tol=1e-4)

    def records(self, batch: dict[str, Any]) -> Iterator[Record]:
        lead, setup = self.figures[0], self._setup
        has_main, stack = not has_several_filters(self.figures), setup.stack(self._task)
        for figure in self.figures:
            yield figure.definition(batch["suite"], is_main=has_main and figure is lead)
        for card, own in self._documents.items():
            row = own[lead.filter]
            document = as_object(row.get("doc"))
            prompt_hash = digest(row.get("doc"))
            rubric_hash = digest([str(row.get("target")), lead.key])
            card_hash = digest([prompt_hash, rubric_hash])
            question = next(filter(None, (as_text(document.get(k)) for k in _QUESTION_KEYS)), None)
            yield CardVersion(
                suite=batch["suite"],
                card=card,
                card_hash=card_hash,
                prompt_hash=prompt_hash,
                rubric_hash=rubric_hash,
                prompt=question,
                tags=tags_among(document),
            )
            steps, answers = _exchange(row)
            answers = setup.redactor.data(answers)
            yield Run(
                run=f"{self._task}/{setup.model}/{setup.id}/{card}",
                **batch,
                card=card,
                version=VersionClues(card_hash=card_hash),
                status="scored",
                metrics={figure.name: _value(own, figure) for figure in self.figures},
                # The transcript has the whole prompt, with its worked examples.
                prompt=question or next((step.text for step in steps if step.kind == "user"), None),
                answer=answers.get("answer"),
                expected=answers.get("expected"),
                outcome=answers.get("outcome"),
                stack=stack,
                steps=setup.redactor.steps(steps),
            )


def _value(rows: dict[str, JsonObject], figure: Figure) -> float | None:
    value = rows.get(figure.filter, {}).get(figure.metric)
    return float(value) if isinstance(value, bool) else as_number(value)


def _exchange(row: JsonObject) -> tuple[list[Step], dict[str, str]]:
    """What was asked and said, and the expected answer beside the one given."""
    requests = [_items(request) for request in _items(row.get("arguments"))]
    prompt = _first_text(requests)
    steps = [Step("user", prompt)] if prompt else []
    filtered, target = _items(row.get("filtered_resps")), str(row.get("target"))
    choices = [request[1].strip() for request in requests if as_text([*request, 0, 0][1])]
    if not choices:
        replies = [reply for replies in _items(row.get("resps")) for reply in _items(replies)]
        steps += [Step("assistant", reply) for reply in replies if as_text(reply)]
        answer = _first_text(filtered) or ""
        if answer == _NO_MATCH:
            answer, outcome = _first_text(replies) or "", "the filter found no answer"
            return steps, {"expected": target, "answer": answer, "outcome": outcome}
        return steps, {"expected": target, "answer": answer}
    try:
        likelihoods = [float(_items(reply)[0]) for reply in filtered]
    except (IndexError, OverflowError, TypeError, ValueError):
        likelihoods = []
    # A single continuation is only weighed, so the model gave no answer of its own.
    if len(set(choices)) < 2 or len(likelihoods) != len(choices):
        return steps, {"expected": target}
    is_index = target.isdecimal() and len(target) < 6 and int(target) < len(choices)
    # lm-eval writes the index 1 and the answer "1" alike.
    is_in_doubt = is_index and target in choices and choices[int(target)] != target
    answers = {"answer": choices[likelihoods.index(max(likelihoods))]}
    if not is_in_doubt:
        answers["expected"] = choices[int(target)] if is_index else target
    return steps, answers


def _items(value: Any) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else as_list(value)


def _first_text(value: Any) -> str | None:
    while isinstance(value, list) and value:
        value = value[0]
    return as_text(value)
