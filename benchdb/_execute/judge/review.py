"""A model's short account of where a run's agent was confused or held up."""

from functools import partial

from benchdb._core.reading.json_values import JsonObject, as_objects, as_text
from benchdb._core.text_tables import markdown
from benchdb._core.wording import dollars
from benchdb._execute.judge.client import JudgeClient, RefusedAnswerError, strict_object
from benchdb._execute.judge.shown_run import ShownRun, text
from benchdb._execute.judge.verdicts import one_line

_MOST_TROUBLES = 5
_LONGEST_NOTE = 500


async def review(shown: ShownRun, client: JudgeClient) -> str:
    """The text of review.md."""
    step: JsonObject = {"type": "integer", "minimum": 1, "maximum": shown.steps}
    trouble = strict_object(step=step, note={"type": "string"})
    schema = strict_object(
        summary={"type": "string"},
        troubles={"type": "array", "items": trouble, "maxItems": _MOST_TROUBLES},
    )
    question = text("review", most=_MOST_TROUBLES, steps=shown.steps)
    account = await client.ask(shown, question, schema, partial(_read, shown.steps))
    cost = client.usage()["cost_usd"]
    author = markdown(client.endpoint.profile.model) + (f", for {dollars(cost)}" if cost else "")
    return f"Model-written review ({author}). It may be wrong.\n\n{account}\n"


def _read(steps: int, answer: JsonObject) -> str:
    summary = (as_text(answer.get("summary")) or "").strip()
    listed = answer.get("troubles")
    if not summary or not isinstance(listed, list) or len(as_objects(listed)) < len(listed):
        raise RefusedAnswerError('it gave no "summary", or no list of "troubles"')
    notes: dict[tuple[int, str], None] = {}
    for trouble in as_objects(listed)[:_MOST_TROUBLES]:
        step, note = str(trouble.get("step")), as_text(trouble.get("note"))
        if not (step.isdecimal() and len(step) < 10 and 1 <= int(step) <= steps and note):
            raise RefusedAnswerError(f'a trouble had no "note", or no "step" from 1 to {steps}')
        notes[int(step), _safe(note)] = None
    lines = "\n".join(f"- Step {step}: {note}" for step, note in sorted(notes))
    return f"Summary: {_safe(summary)}\n\n{lines}".strip()


def _safe(typed: str) -> str:
    return markdown(one_line(typed, _LONGEST_NOTE))
