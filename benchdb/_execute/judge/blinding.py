"""Keeps from a judge which model it judges. Judges favour their own kind."""

import os
import re
from collections.abc import Callable

from benchdb._core.records import Run

HIDDEN = "[hidden]"
# Shorter names are ordinary words.
_SHORTEST_NAME = 3
# Models and agents introduce themselves by family and maker, not by the name in meta.yaml.
_FAMILIES = {
    "claude sonnet opus haiku": "claude anthropic sonnet opus haiku",
    "gpt codex openai o1 o3 o4": "gpt chatgpt codex openai o1 o3 o4",
    "gemini gemma": "gemini gemma google deepmind",
    "llama": "llama",
    "qwen": "qwen alibaba",
    "mistral mixtral codestral devstral": "mistral mixtral codestral devstral",
    "deepseek": "deepseek",
    "grok": "grok xai",
    "smollm": "smollm",
}


def blinder(run: Run, task: str) -> Callable[[str], str]:
    """Hides the run's model and harness in a text. A word that the task itself uses stays."""
    model = run.model.partition("@")[0]
    typed = [model, run.harness, *run.stack.get("served_model", "").split(", ")]
    names = {os.path.basename(run.run), *typed, *(name.rpartition("/")[2] for name in typed)}
    patterns = [
        re.escape(name)
        for name in sorted(names, key=len, reverse=True)
        if len(name) >= _SHORTEST_NAME
    ]
    own = " ".join(typed).lower().replace("openai-", "")
    for cues, words in _FAMILIES.items():
        if any(re.search(rf"(?<![a-z]){cue}(?![a-z])", own) for cue in cues.split()):
            # With the version that follows, as in GPT-4.1 or Qwen2.5.
            patterns += (rf"{word}(?:-?\d(?:[\w.-]*\w)?)?" for word in words.split())
    whole = [rf"(?<![^\W_]){pattern}(?![^\W_])" for pattern in patterns]
    whole = [pattern for pattern in whole if not re.search(pattern, task, re.IGNORECASE)]
    if not whole:
        return str
    finder = re.compile("|".join(whole), re.IGNORECASE)
    return lambda text: finder.sub(HIDDEN, text)
