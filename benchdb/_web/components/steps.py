"""A transcript as it is read: each result under its call, on pages of a bounded size."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from benchdb._core.records import Step
from benchdb._store.transcripts import as_read
from benchdb._web.components.excerpts import Excerpt, Span, excerpt, page_bytes

# In bytes.
_ROOM_FOR_SPEECH = 12_000
_ROOM_FOR_A_STEP = 4000
ROOM_ON_A_PAGE = 170_000
_MARKUP_BYTES = 900


@dataclass
class ShownStep:
    # Its place in the transcript as recorded, from 1.
    number: int
    step: Step
    # A result that follows several calls and does not say which it answers.
    is_shared: bool = False
    marks: Sequence[Span] = ()

    @property
    def is_speech(self) -> bool:
        return self.step.kind in ("user", "assistant")

    @property
    def has_failed(self) -> bool:
        return bool(self.step.is_error) or self.step.kind == "error"

    @cached_property
    def text(self) -> str:
        return as_read(self.step)

    @property
    def excerpt(self) -> Excerpt:
        return excerpt(self.text, self._room, self.marks, favours_end=self.has_failed)

    @property
    def size(self) -> int:
        """What it adds to a page, roughly, whatever is marked in it."""
        return _MARKUP_BYTES + min(page_bytes(self.step.text[: self._room]), self._room)

    @property
    def _room(self) -> int:
        return _ROOM_FOR_SPEECH if self.is_speech else _ROOM_FOR_A_STEP


def in_reading_order(steps: Sequence[Step]) -> list[ShownStep]:
    """Parallel calls are recorded first and their results afterwards, in any order."""
    groups: list[list[ShownStep]] = []
    by_id: dict[str, list[ShownStep]] = {}
    # The calls of the latest response that still lack a result, by tool.
    waiting: defaultdict[str | None, list[list[ShownStep]]] = defaultdict(list)
    previous = None
    for number, step in enumerate(steps, 1):
        shown, call = ShownStep(number, step), None
        if step.kind == "tool_result":
            call = by_id.get(step.call_id or "")
            # With no id, only the tool's name can tell. A terminal's one screen answers them all.
            is_last = number == len(steps) or steps[number].kind != "tool_result"
            is_screen = is_last and previous == "tool_call" and sum(map(len, waiting.values())) > 1
            if call is None and len(waiting[step.tool]) == 1 and not is_screen:
                call = waiting[step.tool].pop()
            shown.is_shared = call is None and any(waiting.values())
        elif step.kind != "tool_call" or previous == "tool_result":
            waiting.clear()
        if call is None:
            groups.append([shown])
        else:
            call.append(shown)
        if step.kind == "tool_call":
            waiting[step.tool].append(groups[-1])
            if step.call_id:
                by_id[step.call_id] = groups[-1]
        previous = step.kind
    return [shown for group in groups for shown in group]
