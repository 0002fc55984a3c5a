"""Whatever picks different weights makes a different model, in every format."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from benchdb._core.reading.fields import fold_key
from benchdb._core.reading.limits import MAX_DEPTH
from benchdb._core.settings import Settings
from benchdb._formats.variants import digest

# As Transformers, PEFT, vLLM, SGLang, llama.cpp, SageMaker and lm-eval name them.
_WEIGHT_ARGUMENTS = frozenset(
    map(
        fold_key,
        """
        adapter adapter_id adapter_name adapter_path adapter_revision adapters autogptq checkpoint
        checkpoint_dir checkpoint_path checkpoint_index checkpoint_value ckpt ckpt_dir ckpt_path
        delta gguf_file gptqmodel inference_component_name load_in_4bit load_in_8bit lora
        lora_adapter lora_local_path lora_modules lora_name lora_path lora_paths model_path
        model_revision peft peft_path quantization quantization_config revision steer_path
        subfolder weights_path
        """.split(),  # noqa: SIM905
    )
)
_NOT_A_CHOICE = ("", "main", "none", "null", "false")
_LONGEST_VALUE = 48
_HOME = re.compile(r"(?:/home/|/Users/|[A-Za-z]:/Users/)[^/]+|/root(?=/)")
_LOCAL_PATH = re.compile(r"[/~]|\.\./|[A-Za-z]:/|[a-z][a-z0-9+]*://")


def model_name(model: str, arguments: Mapping[str, Any], settings: Settings) -> str:
    """Such as "hf/heron-1@revision=step1000"; the plain name where nothing picks weights.

    Give the model's own arguments, nested or not. A task's `revision` is its dataset's.
    """
    ignored = {fold_key(name) for name in settings.ignored_arguments}
    chosen = sorted({pair for pair in _choices(arguments, ignored, 0) if pair[1] != model})
    return model + "".join(f"@{name}={value}" for name, value in chosen)


def without_weights(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """For a variant: two checkpoints are rivals, and rivals must share their variant."""
    return {
        name: without_weights(value) if isinstance(value, dict) else value
        for name, value in arguments.items()
        if not _picks_weights(name, value)
    }


def _picks_weights(name: str, value: Any) -> bool:
    # An agent's `checkpoint: true` is a switch for saving its work.
    key = fold_key(name)
    is_switch = isinstance(value, bool) and key in ("checkpoint", "delta")
    return key in _WEIGHT_ARGUMENTS and not is_switch


def _choices(
    arguments: Mapping[str, Any], ignored: set[str], depth: int
) -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        if fold_key(name) in ignored:
            continue
        if _picks_weights(name, value):
            if value not in ([], {}) and str(value).lower() not in _NOT_A_CHOICE:
                yield name, _spelling(value)
        elif isinstance(value, dict) and depth < MAX_DEPTH:
            yield from _choices(value, ignored, depth + 1)


def _spelling(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_spelling, value))
    if isinstance(value, dict):
        return f"#{digest(value)[:8]}"
    if not isinstance(value, str) or value.lower() == "true":
        return str(value).lower()
    text = value.replace("\\", "/").removeprefix("./").rstrip("/")
    if home := _HOME.match(text):
        text = f"~{text[home.end() :]}"
    if len(text) <= _LONGEST_VALUE and not _LOCAL_PATH.match(text):
        return text
    # Every training run has a checkpoint-500, so the rest of the path must count too.
    return f"{text.partition('?')[0].rpartition('/')[2][-_LONGEST_VALUE:]}#{digest(text)[:6]}"
