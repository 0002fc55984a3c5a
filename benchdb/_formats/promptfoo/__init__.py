"""promptfoo's output, as JSON or JSON lines. Each file is a unit."""

import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, Scope, result_files
from benchdb._core.records import Problem, Record
from benchdb._core.wording import count
from benchdb._formats.discovery import Unit, Unread
from benchdb._formats.promptfoo.output import Output, Result, read_output
from benchdb._formats.variants import digest

_DOCUMENT = re.compile(
    rb"""(?:\xef\xbb\xbf)?\s*\{\s*(?: "evalId"\s*:[^,]*,\s*"results"
      | (?:"results"\s*:\s*\{\s*)? "version"\s*:\s*\d,\s*(?:"timestamp"[^,]*,\s*)?
        (?: "prompts"\s*:\s*\[ | "results"\s*:\s*\[\s*\{\s*"(?:prompt|provider)"\s*:\s*\{ ) )""",
    re.VERBOSE,
)
_ROW = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[^\n]*"(?:gradingResult|promptIdx|namedScores)"\s*:')
_OTHER_FORM = re.compile(rb"\AevalId:.*\nresults:\s|,Status,Score,Named Scores,Grader Reason,")
_FOUND = "promptfoo files"


class PromptfooFormat:
    name = "promptfoo"

    def find(self, folder: Folder) -> Iterator[Unit]:
        stems = set()
        for name in result_files(folder, ".json", ".jsonl"):
            is_lines = name.lower().endswith("l")
            if (
                _ROW.match(folder.head(name, 65536))
                if is_lines
                else _DOCUMENT.match(folder.head(name))
            ):
                path = os.path.join(folder.path, name)
                folder.scope.cache.setdefault(_FOUND, {})[path] = folder.scope
                stems.add(os.path.splitext(name)[0])
                yield Unit(path, (path,), folder.scope)
        for name in result_files(folder, ".csv", ".yaml", ".yml"):
            if os.path.splitext(name)[0] not in stems and _OTHER_FORM.search(folder.head(name)):
                path = os.path.join(folder.path, name)
                message = (
                    "promptfoo's CSV and YAML are not read, so this was passed over. Write it as "
                    "JSON: `promptfoo export eval ID -o results.json`."
                )
                yield Unread(path, (path,), folder.scope, message)

    def relate(self, units: Sequence[Unit]) -> list[Unit]:
        """A cached reply may be any other file's, so each file is read again when one changes."""
        paths, facts = units[0].scope.cache.get(_FOUND, ()), []
        for path in sorted(paths):
            with suppress(OSError):
                facts.append((os.path.basename(path), os.path.getsize(path)))
        return [dataclasses.replace(unit, context=unit.context or digest(facts)) for unit in units]

    def read(self, unit: Unit) -> Iterator[Record]:
        output = _output(unit.path, unit.scope)
        originals = _originals(unit.scope)
        given: set[str] = set()
        repeated = 0
        for own in output.results:
            result = originals.get(own.row_id, own)
            if result.is_cached:
                result = originals.get(result.reply, result)
            repeated += own.is_cached and (not result.is_cached or result.run.run in given)
            if result.run.run not in given:
                yield result.run
            if result.run.card not in given:
                yield result.card
            given.update((result.run.run, result.run.card))
        yield from output.remarks
        if repeated:
            message = (
                f"{count(repeated, 'result')} came from promptfoo's cache and only repeat earlier "
                "replies, which count once. For new repeats, run promptfoo with --no-cache."
            )
            yield Problem(path=unit.path, severity="warning", message=message)


def _output(path: str, scope: Scope) -> Output:
    if (Output, path) not in scope.cache:
        scope.cache[Output, path] = read_output(path, scope)
    output: Output = scope.cache[Output, path]
    return output


def _originals(scope: Scope) -> dict[str, Result]:
    """By a row's id, its fullest copy; and by a reply, the first time that it was really given."""
    if _originals not in scope.cache:
        outputs = []
        for path, own_scope in sorted(scope.cache[_FOUND].items()):
            with suppress(InputError):
                outputs.append(_output(path, own_scope))
        originals: dict[str, Result] = {}
        # JSON lines have no time, and come last.
        for output in sorted(outputs, key=lambda output: output.time or "~"):
            for result in output.results:
                is_first = originals.setdefault(result.row_id, result) is result
                if is_first and not result.is_cached:
                    originals.setdefault(result.reply, result)
        scope.cache[_originals] = originals
    found: dict[str, Result] = scope.cache[_originals]
    return found


FORMAT = PromptfooFormat()
