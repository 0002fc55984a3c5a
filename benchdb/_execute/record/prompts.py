"""Exactly what a model or an agent is sent."""

from pathlib import Path

from benchdb._cards import Card
from benchdb._core.errors import BenchdbError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.files import read_text
from benchdb._execute.record.checks import load_checks
from benchdb._execute.record.languages import PROMPT_TEXTS, Language

RESULT_FILE = "result.json"


def teaching_prompt(card: Card, language: Language, root: Path) -> str | None:
    """The one in the settings, else the tree's prompts/<language>.md, else benchdb's own."""
    if card.replaces_teaching_prompt:
        return None
    path = language.teaching_prompt
    in_tree = root / "prompts" / f"{language.key}.md"
    if (path is None or path.parent == PROMPT_TEXTS) and in_tree.is_file():
        path = in_tree
    if path is None:
        raise BenchdbError(
            f"{language.name} has no teaching prompt. Write prompts/{language.key}.md, "
            f"or name a file as `languages.{language.key}.teaching_prompt` in benchdb.yml."
        )
    return read_text(path).strip()


def model_prompt(card: Card, language: Language | None, root: Path) -> str:
    """The user's message. Only a card that asks for a program has a language."""
    if language is None:
        return card.prompt
    teaching = teaching_prompt(card, language, root)
    prompt = f"{teaching}\n\n## Task\n\n{card.prompt}" if teaching else card.prompt
    return prompt.replace("<LANG>", language.name)


def system_prompts(fields: Fields | None) -> dict[str, str]:
    """Those of a profile or a dataset, by name. One text alone has no name, and is no setup."""
    if fields is None or not fields.is_section("system"):
        return {"": text} if fields and (text := fields.text("system")) else {}
    section = fields.section("system")
    return {name.strip(): section.text(name) or "" for name in section}


def system_message(card: Card, chosen: str) -> str:
    """The card's own is part of its task, so it follows whichever prompt is being tested."""
    return "\n\n".join(filter(None, (chosen, card.fields.text("system"))))


def agent_prompt(card: Card, language: Language | None, root: Path) -> str:
    """With a footer that says where the result goes."""
    prompt = model_prompt(card, language, root)
    if language is not None:
        content = "It must hold the whole program."
        ending = _text("write_result.md").format(file=language.file, content=content)
    elif needs_result_file(card):
        content = "It must hold one JSON object, which may be empty if the task names no keys."
        ending = _text("write_result.md").format(file=RESULT_FILE, content=content)
    else:
        ending = _text("reply_last.md")
    return f"{prompt}\n\n{_text('unattended.md')}\n{ending}"


def needs_result_file(card: Card) -> bool:
    """A one-shot card does, unless its checks of the reply are all that scores it."""
    if card.kind != "oneshot":
        return False
    checks = load_checks(card.fields)
    return bool(card.fields.get("scorer") or not checks or any(check.file for check in checks))


def repair_prompt(fault: str) -> str:
    return _text("repair.md").format(fault=fault)


def _text(name: str) -> str:
    return read_text(PROMPT_TEXTS / name).strip()
