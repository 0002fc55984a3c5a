"""One card file: Markdown with front matter, or YAML."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchdb._cards.hashes import hash_card, hash_prompt, hash_rubric
from benchdb._cards.prose import prose_of
from benchdb._cards.rubric import RubricRow, parse_rubric
from benchdb._core.errors import InputError
from benchdb._core.grouping import grouped
from benchdb._core.reading.fields import Fields, fold_key, parse_yaml
from benchdb._core.reading.files import FilePath, read_text, refuse_conflict_markers
from benchdb._core.reading.markdown import (
    Fence,
    Heading,
    blocks,
    split_front_matter,
    without_emphasis,
)
from benchdb._core.reading.values import is_unknown, parse_number, version_label
from benchdb._core.records import Criterion

# rubric: a table of rows. oneshot: gates and metrics. program: an expected output.
CardKind = Literal["rubric", "oneshot", "program", "weighted"]

MARKDOWN_SUFFIXES = (".md", ".markdown")
YAML_SUFFIXES = (".yml", ".yaml")

_KEY = re.compile(rb"""(?m)^["']?([A-Za-z][\w -]{0,30})["']? *:""")
_PROGRAM_KEYS = frozenset({"taskprompt", "expectedstdout"})
_CARD_KEYS = frozenset({"promptsha256", "difficulty", "checks", "scorer", "budget", "weighted"})
_TAG_KEYS = ("difficulty", "mode")
_FENCE = re.compile(rb"(?m)^(?:```|~~~)")
_RUBRIC_ROW = re.compile(rb"\| *[MJ]1 *\|")
_PROMPT_LINE = re.compile(rb"(?im)^ {0,3}#{1,6} *[*_]{0,2}(?:the |task )?prompt\b")
_PROMPT_HEADING = re.compile(r"(?i)(?:\d+\.? )?(?:the |task )?prompt[*_]* ?(?:[:(].*)?")
_STATED_TOTAL = re.compile(r"(?i)(?<![\d.,])(\d{1,9}(?:[.,]\d{1,2})?)(?:[ -]?(?:points?|pts)\b|\))")


@dataclass(frozen=True, slots=True, kw_only=True)
class Card:
    path: Path
    id: str
    # The version's label without a leading v; None where the card gives none.
    label: str | None
    # The suite that the card itself declares.
    suite: str | None
    title: str | None
    kind: CardKind
    # The front matter, or the whole of a YAML card.
    fields: Fields
    # Without the space around it. Empty only on a weighted card.
    prompt: str
    prompt_line: int | None
    # A YAML card's `prompt` is sent alone; its `task_prompt` follows the teaching prompt.
    replaces_teaching_prompt: bool = False
    expected_stdout: str | None = None
    # Of a dataset's row: its right answer, and the settings of its file.
    expected: str | None = None
    dataset: Fields | None = None
    rubric: tuple[RubricRow, ...] = ()
    # A Markdown card's own text, without its title, prompt and rubric.
    prose: str | None = None
    # From a heading such as "Success rubric (100 points)", else from a total row.
    stated_total: float | None = None
    stated_total_line: int | None = None
    prompt_hash: str
    rubric_hash: str | None
    card_hash: str

    @property
    def is_yaml(self) -> bool:
        return self.path.suffix.lower() in YAML_SUFFIXES

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        return tuple(row.criterion() for row in self.rubric)

    @property
    def tags(self) -> list[str]:
        tags = self.labels("tags")
        tags += [f"{key}:{name}" for key in _TAG_KEYS for name in self.labels(key)]
        return list(dict.fromkeys(map(str.lower, tags)))

    @property
    def cluster(self) -> str | None:
        return ", ".join(self.labels("cluster")) or None

    @property
    def has_network(self) -> bool:
        return "net" in map(str.lower, self.fields.names("caps"))

    def labels(self, key: str) -> list[str]:
        """A label of another shape must not cost a card its place. `check` reports it."""
        try:
            return [name for name in self.fields.names(key) if not is_unknown(name)]
        except InputError:
            return []


def may_be_card(name: str) -> bool:
    """Whether a file of this name is worth looking into."""
    name = name.lower()
    return name.endswith(MARKDOWN_SUFFIXES + YAML_SUFFIXES) and not name.startswith(
        ("readme.", ".")
    )


def is_among_cards(path: str) -> bool:
    return "cards" in path.lower().replace(os.sep, "/").split("/")[-4:-1]


def by_id(cards: Iterable[Card]) -> defaultdict[str, list[Card]]:
    """Cards of different suites may share an id."""
    return grouped(cards, lambda card: card.id)


def looks_like_card(path: str, content: bytes) -> bool:
    """Tells cards, broken ones too, from teaching prompts and other documents.

    Within a folder called cards, less is enough.
    """
    # A card saved as UTF-16 must be reported, not passed over.
    content = content.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\r", b"\n")
    is_yaml = path.lower().endswith(YAML_SUFFIXES)
    # A manual may show a whole card in a fenced block.
    head = content if is_yaml else _FENCE.split(content, maxsplit=1)[0]
    keys = {fold_key(key.decode()) for key in _KEY.findall(head)}
    if is_yaml:
        is_named = "id" in keys and bool(is_among_cards(path) or keys & {"languages", *_CARD_KEYS})
        return bool(keys & _PROGRAM_KEYS) or (is_named and bool(keys & {"prompt", "languages"}))
    if not keys & {"id", "version"}:
        return False
    has_body = bool(_PROMPT_LINE.search(content) or _RUBRIC_ROW.search(content))
    if not head.lstrip().startswith(b"---"):
        return has_body and keys >= {"id", "version"}
    signs = [has_body, keys >= {"id", "version"}, bool(keys & _CARD_KEYS), is_among_cards(path)]
    return sum(signs) >= 2 and (has_body or is_among_cards(path) or "weighted" in keys)


def load_card(path: FilePath) -> Card:
    return parse_card(read_text(path), path)


def parse_card(text: str, path: FilePath) -> Card:
    """The card in a decoded text. The path's suffix says which kind it is."""
    if os.fspath(path).lower().endswith(YAML_SUFFIXES):
        return _yaml_card(parse_yaml(text, path))
    return _markdown_card(text, path)


def card_fields(text: str, path: FilePath) -> Fields:
    """A card's fields alone, which is quicker than the whole card."""
    if os.fspath(path).lower().endswith(YAML_SUFFIXES):
        return parse_yaml(text, path)
    return _front_matter(text, path)[0]


def _front_matter(text: str, path: FilePath) -> tuple[Fields, str]:
    fields, body = split_front_matter(text, path)
    if fields is None:
        message = (
            "has no front matter. Start it with `id` and `version` between two lines of `---`."
        )
        raise InputError(path, message, 1)
    return fields, body


def _yaml_card(fields: Fields) -> Card:
    fields.refuse_later_format()
    stands_alone = fields.text("task_prompt") is None
    prompt = fields.required_text("task_prompt", "prompt")
    expected_stdout = fields.verbatim("expected_stdout")
    prompt_hash = hash_prompt(prompt)
    rubric_hash = hash_rubric(expected_stdout=expected_stdout, fields=fields)
    return Card(
        path=Path(fields.path),
        id=fields.required_text("id"),
        label=version_label(fields.text("version")),
        suite=fields.text("suite"),
        title=fields.text("title", "description"),
        kind="weighted" if fields.get("weighted") else "program",
        fields=fields,
        prompt=prompt,
        prompt_line=fields.line("prompt" if stands_alone else "task_prompt"),
        replaces_teaching_prompt=stands_alone,
        expected_stdout=expected_stdout,
        prompt_hash=prompt_hash,
        rubric_hash=rubric_hash,
        card_hash=hash_card(prompt_hash, rubric_hash, fields),
    )


def _markdown_card(text: str, path: FilePath) -> Card:
    refuse_conflict_markers(text, path)
    fields, body = _front_matter(text, path)
    fields.refuse_later_format()
    card_id = fields.required_text("id")
    rubric = parse_rubric(body, path)
    outline = blocks(body)
    headings = [block for block in outline if isinstance(block, Heading)]
    fence = _prompt_fence(outline)
    prompt = fence.text.strip() if fence else ""
    is_weighted = bool(fields.get("weighted"))
    if not prompt and not is_weighted:
        message = "has no prompt. Put it in a fenced block below a `## Prompt` heading."
        raise InputError(path, message, fence.line if fence else None)
    expected_stdout = fields.verbatim("expected_stdout")
    prompt_hash = hash_prompt(prompt)
    rubric_hash = hash_rubric(rows=rubric.rows, expected_stdout=expected_stdout, fields=fields)
    total, total_line = _stated_total(headings)
    if total is None and rubric.total is not None:
        total, total_line = rubric.total.max_points, rubric.total.line
    return Card(
        path=Path(path),
        id=card_id,
        label=version_label(fields.text("version")),
        suite=fields.text("suite"),
        title=fields.text("title") or next((h.text for h in headings if h.level == 1), None),
        kind="weighted" if is_weighted else "rubric" if rubric.rows else "oneshot",
        fields=fields,
        prompt=prompt,
        prompt_line=fence.line + 1 if fence else None,
        expected_stdout=expected_stdout,
        rubric=rubric.rows,
        prose=prose_of(body, headings, fence, rubric.rows),
        stated_total=total,
        stated_total_line=total_line,
        prompt_hash=prompt_hash,
        rubric_hash=rubric_hash,
        card_hash=hash_card(prompt_hash, rubric_hash, fields),
    )


def _prompt_fence(outline: list[Heading | Fence]) -> Fence | None:
    """The first fenced block of the Prompt section."""
    section: Heading | None = None
    for block in outline:
        if isinstance(block, Fence):
            if section is not None:
                return block
        elif _PROMPT_HEADING.fullmatch(without_emphasis(block.text)):
            section = block
        elif section is not None and block.level <= section.level:
            section = None
    return None


def _stated_total(headings: list[Heading]) -> tuple[float | None, int | None]:
    for heading in headings:
        words = heading.text.lower()
        is_whole = "rubric" in words and "machine" not in words and "judged" not in words
        if is_whole and (stated := _STATED_TOTAL.search(words)):
            return parse_number(stated[1]), heading.line
    return None, None
