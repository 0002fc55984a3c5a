"""promptfoo's output, as JSON or JSON lines. Each file is a unit."""

import os
import re
from collections.abc import Iterator

from benchdb._core.folders import Folder, result_files
from benchdb._core.reading.limits import MAX_JSON_BYTES
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit, Unread, file_unit
from benchdb._formats.promptfoo.output import read_output
from benchdb._formats.side_files import side_files

_DOCUMENT = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*\{\s*(?: "evalId"\s*:[^,]*,\s*"results"
      | (?:"results"\s*:\s*\{\s*)? "version"\s*:\s*\d,\s*(?:"timestamp"[^,]*,\s*)?
        (?: "prompts"\s*:\s*\[ | "results"\s*:\s*\[\s*\{\s*"(?:prompt|provider)"\s*:\s*\{ ) )""",
    re.VERBOSE,
)
_ROW = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[^\n]*"(?:gradingResult|promptIdx|namedScores)"\s*:')
_ROW_ID = re.compile(rb'"id":\s*"([0-9a-f-]{36})"')
_OTHER_FORM = re.compile(rb"\AevalId:.*\nresults:\s|,Status,Score,Named Scores,Grader Reason,")


class PromptfooFormat:
    name = "promptfoo"

    def find(self, folder: Folder) -> Iterator[Unit]:
        stems = set()
        for name in result_files(folder, ".json", ".jsonl"):
            is_lines = name.lower().endswith("l")
            start, head = (_ROW, 65536) if is_lines else (_DOCUMENT, 4096)
            if start.match(folder.head(name, head)):
                stems.add(os.path.splitext(name)[0])
                is_copy = is_lines and _repeats_its_json(folder, name)
                yield from side_files(folder, [name]) if is_copy else [file_unit(folder, name)]
        for name in result_files(folder, ".csv", ".yaml", ".yml"):
            if os.path.splitext(name)[0] not in stems and _OTHER_FORM.search(folder.head(name)):
                path = os.path.join(folder.path, name)
                message = (
                    "promptfoo's CSV and YAML are not read, so this was passed over. Write it as "
                    "JSON: `promptfoo export eval ID -o results.json`."
                )
                yield Unread(path, (path,), folder.scope, message)

    def read(self, unit: Unit) -> Iterator[Record]:
        return read_output(unit)


def _repeats_its_json(folder: Folder, name: str) -> bool:
    """`-o x.json x.jsonl` writes one evaluation twice, and the lines say less about it."""
    row = _ROW_ID.search(folder.head(name, 65536))
    return bool(
        row and name[:-1] in folder.files and row[1] in folder.head(name[:-1], MAX_JSON_BYTES)
    )


FORMAT = PromptfooFormat()
