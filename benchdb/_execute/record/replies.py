"""Finds the code in a model's reply."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import PurePath

# Where the chat template itself opens the block, the reply holds only its end.
_THINKING = re.compile(
    r"\A(?:\s*<think>.*?(?:</think>|\Z)|.*?^</think>$)", re.DOTALL | re.MULTILINE
)
# Looser than Markdown: models open a fence at the end of a sentence, and indent it freely.
_OPENING = re.compile(
    r"(?m)^(?:[ \t]*|[^`\n]{0,500}[\w:.!] ?)"
    r"(?P<fence>`{3,9}|~{3,9}) ?(?P<tag>[\w+#.-]{0,30})(?:[ :][^`\n]{0,200})?\n"
)
_NOT_CODE = frozenset({"text", "txt", "plaintext", "output", "console", "bash", "sh", "shell"})
# Where a block's tag is not its file's suffix.
_TAGS = {
    "py": ("python", "python3"),
    "js": ("javascript",),
    "ts": ("typescript",),
    "rs": ("rust",),
    "sh": ("bash", "shell"),
    "md": ("markdown",),
    "txt": ("text",),
    "yml": ("yaml",),
}


def without_thinking(reply: str) -> str:
    return _THINKING.sub("", reply.replace("\r\n", "\n"))


def extract_code(reply: str, language: str = "python", file: str = "main.py") -> str:
    """The longest block marked as the language, else the first block, else the whole reply."""
    reply = without_thinking(reply)
    blocks = [(tag, code) for tag, code in _blocks(reply) if code.strip()]
    tags = {language, f"{language}3", PurePath(file).suffix.removeprefix(".") or language}
    marked = [code for tag, code in blocks if tag in tags]
    others = [code for tag, code in sorted(blocks, key=lambda block: block[0] in _NOT_CODE)]
    code = max(marked, key=len) if marked else others[0] if others else reply
    code = textwrap.dedent(code).strip("\n")
    return f"{code}\n" if code.strip() else ""


def marked_block(reply: str, file: str) -> str | None:
    """The longest block that is marked as this file's type, such as python for a .py file."""
    suffix = PurePath(file).suffix.removeprefix(".").lower()
    tags = {suffix, *_TAGS.get(suffix, ())} - {""}
    marked = [code for tag, code in _blocks(without_thinking(reply)) if tag in tags]
    return max((textwrap.dedent(code) for code in marked if code.strip()), key=len, default=None)


def _blocks(reply: str) -> Iterator[tuple[str, str]]:
    position = 0
    while opening := _OPENING.search(reply, position):
        closing = re.compile(rf"(?m){opening['fence']}[`~]{{0,9}}[ \t]*$").search(
            reply, opening.end()
        )
        yield opening["tag"].lower(), reply[opening.end() : closing.start() if closing else None]
        position = closing.end() if closing else len(reply)
