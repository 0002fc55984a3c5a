"""Who was evaluated, when, and under which settings."""

import datetime as dt
import os
from collections.abc import Sequence
from typing import Any

from benchdb._core.reading.json_values import (
    JsonObject,
    as_count,
    as_number,
    as_object,
    as_text,
    as_time,
    at,
)
from benchdb._core.settings import Settings
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import digest, setup_of, variant_of
from benchdb._formats.weights import model_name

_MODEL_KEYS = (
    *("pretrained", "model", "path", "engine", "model_name"),
    *("model_id", "deployment_id", "load"),
)
# A model's other arguments say where and how fast it runs.
_ANSWER_SETTINGS = ("enable_thinking", "reasoning_effort", "temperature", "chat_template_args")
_TOKEN_LIMITS = ("max_gen_toks", "max_new_tokens", "max_tokens", "max_completion_tokens")


class Setup:
    def __init__(self, document: JsonObject, path: str, settings: Settings) -> None:
        self._document, self._settings = document, settings
        self._config = config = as_object(document.get("config"))
        arguments = _arguments(config.get("model_args"))
        self.redactor = Redactor([arguments, _arguments(config.get("gen_kwargs"))])
        self._arguments = self.redactor.data(arguments)
        # The file's own `model_name` is an adapter's path, or made up where no argument names one.
        given = next(filter(None, (as_text(self._arguments.get(key)) for key in _MODEL_KEYS)), None)
        # `config.model` is the backend; from Python, it is a loaded model's name or else its class.
        name = given or as_text(config.get("model")) or "unknown"
        self.is_model_named = bool(given) or "/" in name
        # A loaded model has no arguments, but tells what it was loaded from.
        loaded = {"revision": config.get("model_revision"), "peft": config.get("peft_sha")}
        self.model = model_name(name, loaded | self._arguments, settings)
        template = as_text(document.get("chat_template"))
        self._is_chat = bool(template or document.get("chat_template_sha"))
        mark = as_text(document.get("chat_template_sha")) or digest(template)
        self.harness = f"lm-eval+chat-{mark[:6]}" if self._is_chat else "lm-eval"
        self.started_at = _moment(document.get("date"))
        ignored = settings.ignored_arguments
        variants = sorted(
            variant_of(
                self._choices(task) | self._conditions(task) | {"chat": self._is_chat or None},
                ignored,
            )
            for task in document["results"]
        )
        # The same in every copy of the file.
        self.id = digest(
            [document["results"], document.get("date"), self.model, self.harness, variants]
        )[:10]
        stem = os.path.splitext(os.path.basename(path))[0]
        # Each file is a batch, though many are called results.json or start in the same second.
        start = self.started_at.strftime("%Y-%m-%dT%H:%M:%SZ") if self.started_at else stem
        self.batch = f"{start}-{self.id[:4]}"
        stack = {
            "lm-eval": document.get("lm_eval_version"),
            "commit": document.get("git_hash"),
            "transformers": document.get("transformers_version"),
            "backend": config.get("model"),
            "model_sha": config.get("model_sha"),
            "dtype": config.get("model_dtype"),
        }
        self._stack = {key: str(one) for key, one in stack.items() if as_text(one) and one != "N/A"}

    def of_task(self, section: str, task: str) -> Any:
        return at(self._document, section, task)

    def sample_count(self, task: str) -> int | None:
        return as_count(as_object(self.of_task("n-samples", task)).get("effective")) or None

    def is_on_chosen_samples(self, task: str) -> bool:
        return self._conditions(task)["samples"] is not None

    def variant(self, task: str, documents: str | None) -> str:
        """documents is a digest of the task's samples, where they are known."""
        conditions = self._conditions(task)
        if conditions["samples"]:
            conditions["samples"] = f"{conditions['samples']}#{(documents or self.id)[:6]}"
        return variant_of(conditions, self._settings.ignored_arguments)

    def setup(self, task: str, limited: Sequence[str]) -> str:
        """With the limits in these tasks' own files. Every task's would cut a model into many."""
        each = list(map(self._limits, limited or [""]))
        limits = {
            name: "/".join(map(str, sorted({own[name] for own in each if name in own}))) or None
            for name in _TOKEN_LIMITS
        }
        return setup_of(self._choices(task) | limits, self._settings.ignored_arguments)

    def stack(self, task: str) -> dict[str, str]:
        return self._stack | {name: str(limit) for name, limit in self._limits(task).items()}

    def _limits(self, task: str = "") -> dict[str, int]:
        """The command line overrules the task's file, and that the model's arguments."""
        own = as_object(as_object(self.of_task("configs", task)).get("generation_kwargs"))
        given = self._arguments | own | _arguments(self._config.get("gen_kwargs"))
        return {name: limit for name in _TOKEN_LIMITS if (limit := as_count(given.get(name)))}

    def _choices(self, task: str) -> JsonObject:
        """How the model was asked."""
        instruction = as_text(self._document.get("system_instruction"))
        has_shots = self._conditions(task)["shots"]
        is_in_turns = self._is_chat and has_shots and self._document.get("fewshot_as_multiturn")
        return {
            **self.redactor.data(_arguments(self._config.get("gen_kwargs"))),
            **{key: self._arguments.get(key) for key in _ANSWER_SETTINGS},
            "multiturn": bool(is_in_turns) or None,
            "system": instruction and f"#{digest(instruction)[:8]}",
        }

    def _conditions(self, task: str) -> JsonObject:
        """What it was asked."""
        config, counts = self._config, as_object(self.of_task("n-samples", task))
        own_shots = as_object(self.of_task("configs", task)).get("num_fewshot")
        stated = (self.of_task("n-shot", task), own_shots, config.get("num_fewshot"))
        shots = next((count for count in map(as_count, stated) if count is not None), 0)
        used, whole = self.sample_count(task), as_count(counts.get("original"))
        # Also where it cut nothing, or a group's small tasks would be ranked apart from the rest.
        limit = as_number(config.get("limit"))
        # --samples picks other documents than the first ones.
        is_chosen = used and whole and used < whole and not limit
        return {"shots": shots or None, "limit": limit, "samples": used if is_chosen else None}


def _arguments(given: Any) -> JsonObject:
    """Older versions keep the command line's text, newer ones its parsed values."""
    if not isinstance(given, str):
        return as_object(given)
    pairs = (part.partition("=") for part in given.split(","))
    return {key.strip(): _typed(value.strip()) for key, equals, value in pairs if equals}


def _typed(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if text.isdecimal():
        return int(text) if len(text) < 7 and text == str(int(text)) else text
    return float(text) if text.replace(".", "", 1).isdecimal() and len(text) < 7 else text


def _moment(date: Any) -> dt.datetime | None:
    seconds = as_number(date)
    if seconds is not None and 0 < seconds < 2**34:
        return dt.datetime.fromtimestamp(seconds, dt.UTC)
    return as_time(date)
