"""Transcripts that people paste or render: text under labels such as **user:** or ## Assistant."""

import re
from collections import deque
from collections.abc import Iterator

from benchdb._core.records import Step, StepKind
from benchdb._formats.transcripts.transcript import (
    UNNAMED_TOOL,
    Transcript,
    count_responses,
    last_reply,
    tool_result,
)

_KINDS: dict[str, StepKind] = {
    "system": "system",
    "user": "user",
    "human": "user",
    "operator": "user",
    "assistant": "assistant",
    "agent": "assistant",
    "thinking": "thinking",
    "reasoning": "thinking",
    "tool call": "tool_call",
    "tool use": "tool_call",
    "tool result": "tool_result",
    "tool output": "tool_result",
    "tool error": "tool_result",
    "error": "error",
    "turn.failed": "error",
}
_SPEAKERS = "|".join(name.replace(".", r"\.").replace(" ", "[ _-]") for name in _KINDS)
_REMARK = r"(?:[ ]?\(([^\n]{0,200}?)\))?"
# A Markdown parser is a hundred times too slow for this. Each branch starts at a line end,
# which the pattern engine finds at the speed of a plain search.
_LABEL_OR_FENCE = re.compile(
    rf"""\n(?=[*`~\#uha])(?:
        (```+|~~~+)([^\n`]*)(?=\n)
      | \*\*({_SPEAKERS}){_REMARK}(?::\*\*|\*\*:|\*\*(?=[ ]*\n))
      | \#{{1,6}}[ ]+({_SPEAKERS}){_REMARK}:?[ ]*(?=\n)
      | (user|human|assistant):()
    )""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_TITLE = re.compile(r"\A\s*#[^\n]*")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)


def parse(text: str) -> Transcript:
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = f"\n{text}\n"
    labels = list(_labels(text))
    if not labels:
        # Whatever a harness printed as plain text is its answer.
        is_stub = ("<!--" in text or "ranscript" in text[:200]) and not _without_title(text)
        body = "" if is_stub else text.strip()
        return Transcript(steps=[Step("assistant", body)] if body else [], final_text=body or None)

    preamble = _without_title(text[: labels[0].start()])
    steps = [Step("system", preamble)] if preamble else []
    unanswered: deque[str] = deque()
    tool = UNNAMED_TOOL
    ends = [label.start() for label in labels[1:]] + [len(text)]
    for label, end in zip(labels, ends, strict=True):
        speaker = (label[3] or label[5] or label[7]).lower()
        if speaker not in _KINDS:
            speaker = speaker.replace("_", " ").replace("-", " ")
        kind = _KINDS[speaker]
        body = _unfenced(text[label.end() : end].strip().removesuffix("\n---").rstrip())
        if kind == "tool_call":
            if steps and steps[-1].kind not in ("tool_call", "tool_result"):
                unanswered.clear()
            tool = label[4] or label[6] or UNNAMED_TOOL
            unanswered.append(tool)
            steps.append(Step(kind, body, tool))
        elif kind == "tool_result":
            remark = label[4] or label[6] or ""
            is_marked = remark.lower() in ("error", "failed")
            oldest = unanswered.popleft() if unanswered else tool
            mark = is_marked or speaker == "tool error" or None
            steps.append(
                tool_result(remark if remark and not is_marked else oldest, body, None, mark)
            )
        elif body:
            steps.append(Step(kind, body, None, kind == "error"))
    return Transcript(steps=steps, turns=count_responses(steps), final_text=last_reply(steps))


def _labels(text: str) -> Iterator[re.Match[str]]:
    """The speaker labels that stand outside fenced blocks and the opening comment."""
    fence, opened_at = "", 0
    for match in _LABEL_OR_FENCE.finditer(text, _end_of_opening_comment(text)):
        marks = match[1]
        if marks is None:
            # Output that holds fences of its own leaves its closing fence looking like an opening
            # one. A blank line and a label right after it give that away.
            if not fence or match.start() == opened_at + 1:
                fence = ""
                yield match
        elif not fence:
            fence, opened_at = marks, match.end()
        elif marks.startswith(fence) and not match[2].strip():
            fence = ""


def _end_of_opening_comment(text: str) -> int:
    """A stub's comment may show example labels."""
    start = text.find("<!--", 0, 500)
    if start < 0 or _TITLE.sub("", text[:start]).strip():
        return 0
    return max(text.find("-->", start), 0)


def _without_title(text: str) -> str:
    return _TITLE.sub("", _COMMENT.sub("", text)).strip()


def _unfenced(body: str) -> str:
    if body.startswith("```") and body.endswith("```") and "\n" in body:
        return body[body.index("\n") + 1 : body.rindex("\n")]
    return body
