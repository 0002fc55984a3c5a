"""Who was evaluated, when, and under which settings."""

import datetime as dt
import os
from typing import Any

from benchdb._core.reading.json_values import (
    JsonObject,
    as_count,
    as_number,
    as_object,
    as_text,
    as_time,
)
from benchdb._core.settings import Settings
from benchdb._formats.redaction import Redactor
from benchdb._formats.variants import digest, variant_of
from benchdb._formats.weights import model_name

_MODEL_KEYS = (
    *("pretrained", "model", "path", "engine", "model_name"),
    *("model_id", "deployment_id", "load"),
)
# A model's other arguments say where and how fast it runs.
_ANSWER_SETTINGS = ("enable_thinking", "reasoning_effort", "temperature", "chat_template_args")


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
        # Each model brings its own template. In the variant, it would leave a model no rival.
        template = as_text(document.get("chat_template"))
        self._is_chat = bool(template or document.get("chat_template_sha"))
        mark = as_text(document.get("chat_template_sha")) or digest(template)
        self.harness = f"lm-eval+chat-{mark[:6]}" if self._is_chat else "lm-eval"
        self.started_at = _moment(document.get("date"))
        variants = sorted(map(self.variant, document["results"]))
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
        self.stack = {key: str(one) for key, one in stack.items() if as_text(one) and one != "N/A"}

    def of_task(self, section: str, task: str) -> Any:
        return as_object(self._document.get(section)).get(task)

    def sample_count(self, task: str) -> int | None:
        return as_count(as_object(self.of_task("n-samples", task)).get("effective")) or None

    def variant(self, task: str) -> str:
        config, counts = self._config, as_object(self.of_task("n-samples", task))
        own_shots = as_object(self.of_task("configs", task)).get("num_fewshot")
        stated = (self.of_task("n-shot", task), own_shots, config.get("num_fewshot"))
        shots = next((count for count in map(as_count, stated) if count is not None), 0)
        used, whole = self.sample_count(task), as_count(counts.get("original"))
        # Also where it cut nothing, or a group's small tasks would be ranked apart from the rest.
        limit = as_number(config.get("limit"))
        instruction = as_text(self._document.get("system_instruction"))
        is_in_turns = self._is_chat and shots and self._document.get("fewshot_as_multiturn")
        arguments = {
            **self.redactor.data(_arguments(config.get("gen_kwargs"))),
            **{key: self._arguments.get(key) for key in _ANSWER_SETTINGS},
            "shots": shots or None,
            "limit": limit,
            # --samples picks other documents than the first ones.
            "samples": used if used and whole and used < whole and not limit else None,
            "chat": self._is_chat or None,
            "multiturn": bool(is_in_turns) or None,
            "system": instruction and f"#{digest(instruction)[:8]}",
        }
        return variant_of(arguments, self._settings.ignored_arguments)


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
