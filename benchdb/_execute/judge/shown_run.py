"""A run as a judge is shown it: whole, nameless, and fenced off as data."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import resources
from string import Template

from benchdb._core.reading.limits import MAX_ARTIFACT_BYTES, MAX_ARTIFACT_BYTES_PER_RUN, MB
from benchdb._core.records import Run
from benchdb._execute.judge.blinding import blinder
from benchdb._execute.run.protocols import Messages
from benchdb._formats.native.sheets import holds_awards

# About a million tokens.
MAX_CHARACTERS = 4_000_000
REVIEW_FILE = "review.md"
_SHORTEST_QUOTE = 4
_ELLIPSIS = re.compile(r"\[?(?:\.\.\.|…)\]?")
# What models add or drop when they copy: emphasis, kinds of quote mark, JSON's escapes.
_FORMATTING = re.compile(r"[*_`\"'‘’“”\\]")
_ESCAPED_SPACE = re.compile(r"\\[nrt]")
# Other judges' work and scores, backups too, and the prompt, which is shown anyway.
_NOT_SHOWN = re.compile(r"(?i)prompt\.txt|(?:review\.md|score\.[^/]*md|meta\.ya?ml)[^/]*")
_NOT_TEXT = re.compile(
    r"(?i).*\.(?:png|jpe?g|gif|webp|pdf|zip|gz|tar|fits|np[yz]|pkl|h5|parquet|db|bin|mp[34]|wav)"
)


class UnjudgeableError(Exception):
    """The run cannot be shown to a judge. The text gives the cause and the remedy."""


@dataclass(frozen=True)
class Passage:
    # Such as "step 3" or "artifacts/main.py".
    place: str
    kind: str
    text: str
    # False for the task, which is no evidence of how it was done.
    is_quotable: bool = True

    @cached_property
    def plain(self) -> str:
        return _plain(self.text)


class ShownRun:
    def __init__(self, run: Run, task: str, rubric: str = "") -> None:
        self._blind = blinder(run, f"{task}\n{rubric}")
        self._task = task
        self.steps = len(run.steps)
        passages = list(_passages(run, task))
        if sum(len(one.text) for one in passages) > MAX_CHARACTERS:
            raise UnjudgeableError(
                f"it has over {MAX_CHARACTERS:,} characters, and is never cut. Judge it yourself."
            )
        if not any(one.is_quotable for one in passages):
            raise UnjudgeableError(
                "it has no reply and no text artifact. Add them, or judge it yourself."
            )
        self._passages = [
            Passage(one.place, one.kind, self._blind(one.text), one.is_quotable) for one in passages
        ]

    def messages(self, question: str) -> Messages:
        """The question comes last, so that a server can cache the run for the next one."""
        system, run = self._shown
        return [
            {"role": "system", "content": system},
            {"role": "user", "content": f"{run}\n\n{question}"},
        ]

    @cached_property
    def _shown(self) -> tuple[str, str]:
        # A text cannot hold its own hash, so it can neither close the fence nor forge a step.
        mark = hashlib.sha256(ascii(self._passages).encode()).hexdigest()[:12]
        passages = "\n\n".join(
            f"[{mark} {self._blind(one.place)}: {one.kind}]\n{one.text}" for one in self._passages
        )
        return text("system", mark=mark), text("run", mark=mark, task=self._task, passages=passages)

    def place_of(self, quote: str) -> str | None:
        """Where the quotation stands, whatever its case, spacing and emphasis."""
        for typed in (quote, self._blind(quote)):
            parts = [_plain(part).strip(" .,;:") for part in _ELLIPSIS.split(typed)]
            parts = [part for part in parts if part]
            for one in self._passages if parts else ():
                is_telling = max(map(len, parts)) >= min(_SHORTEST_QUOTE, len(one.plain.strip(".")))
                if one.is_quotable and is_telling and _holds(one.plain, parts):
                    return one.place
        return None


def _passages(run: Run, task: str) -> Iterator[Passage]:
    is_task = _plain(task)
    has_begun = False
    for number, step in enumerate(run.steps, start=1):
        kind = step.kind.replace("_", " ") + (" (failed)" if step.is_error else "")
        is_given = step.kind in ("system", "user")
        has_begun = has_begun or not is_given
        shown = f"{step.tool}: {step.text}" if step.kind == "tool_call" else step.text
        # The task is shown above the run, and a small judge quotes whatever stands in for it here.
        if not (is_given and _plain(step.text) == is_task):
            yield Passage(f"step {number}", kind, shown, is_quotable=has_begun)
    left_out = run.details.get("artifacts_left_out")
    for name in map(str, left_out if isinstance(left_out, list) else ()):
        if not _NOT_TEXT.fullmatch(name):
            raise UnjudgeableError(
                f"{name} was not kept, so a judge would see only part of the work. Raise "
                "artifact_cap_kb and run it again, or delete `artifacts_left_out` in meta.yaml."
            )
    for artifact in run.artifacts:
        if _NOT_SHOWN.fullmatch(artifact.name):
            continue
        name = " ".join(artifact.name.split())
        if artifact.content is None and not _NOT_TEXT.fullmatch(name):
            limits = f"{MAX_ARTIFACT_BYTES / MB:g} MB each, {MAX_ARTIFACT_BYTES_PER_RUN / MB:g} MB"
            raise UnjudgeableError(
                f"{name} is past the limit of artifacts ({limits} in all). Shrink it."
            )
        if artifact.content is None or _NOT_TEXT.fullmatch(name) or b"\0" in artifact.content:
            note = f"({artifact.size_bytes} bytes, not text)"
            yield Passage(name, "file", note, is_quotable=False)
            continue
        content = artifact.content.decode(errors="replace")
        # A sheet under any other name. What the model made lies in artifacts/.
        if name.startswith("artifacts/") or not holds_awards(content):
            yield Passage(name, "file", content)


def _plain(typed: str) -> str:
    return " ".join(_FORMATTING.sub("", _ESCAPED_SPACE.sub(" ", typed)).casefold().split())


def _holds(whole: str, parts: Sequence[str]) -> bool:
    start = 0
    for part in parts:
        found = whole.find(part, start)
        if found < 0:
            return False
        start = found + len(part)
    return True


@cache
def template(name: str) -> str:
    return resources.files(__package__).joinpath("texts", f"{name}.md").read_text("utf-8").strip()


def text(name: str, /, **values: object) -> str:
    return Template(template(name)).substitute(values)
