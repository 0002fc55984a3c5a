"""lm-evaluation-harness, 0.3 and later. A results file and its samples files are a unit."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain

from benchdb._core.errors import InputError
from benchdb._core.folders import Folder, project_above_model, result_files
from benchdb._core.reading.files import read_json
from benchdb._core.reading.json_values import as_object
from benchdb._core.records import Record
from benchdb._formats.discovery import Unit, Unread
from benchdb._formats.lm_eval.results import read_results
from benchdb._formats.lm_eval.samples import SAMPLES_NAME, TIMESTAMP
from benchdb._formats.lm_eval.setup import Setup

_STARTS_WITH_TASK = re.compile(rb'"results"\s*:\s*\{\s*"[^"]+"\s*:\s*\{')
_OWN_KEYS = re.compile(rb'_stderr[",]|,none"|"alias"|"model_args"|"(?:word|byte)_perplexity"')
_RESULTS_NAME = re.compile(rf"(.*)_({TIMESTAMP})\.json")


class LmEvalFormat:
    name = "lm-eval"

    def find(self, folder: Folder) -> Iterator[Unit]:
        samples: dict[str, list[str]] = {}
        for name in folder.files:
            if name.startswith("samples_") and (found := SAMPLES_NAME.fullmatch(name)):
                samples.setdefault(found[2], []).append(os.path.join(folder.path, name))
        paired: set[str] = set()
        project = None
        for name in result_files(folder, ".json"):
            stamped = _RESULTS_NAME.fullmatch(name)
            head = folder.head(name)
            is_own = _STARTS_WITH_TASK.search(head) and _OWN_KEYS.search(head)
            # By its name too, so that a file that was cut short is reported.
            if is_own or (stamped and (stamped[1] == "results" or stamped[2] in samples)):
                path, stamp = os.path.join(folder.path, name), stamped[2] if stamped else ""
                paired.add(stamp)
                project = _project_above(folder, path) if project is None else project
                yield Unit(path, (path, *samples.get(stamp, ())), folder.scope, project)
        for stamp in sorted(samples.keys() - paired):
            message = (
                "these lm-eval samples name no model, and were passed over. Put their "
                f"results_{stamp}.json beside them."
            )
            yield Unread(samples[stamp][0], tuple(samples[stamp]), folder.scope, message)

    def relate(self, units: Sequence[Unit]) -> list[Unit]:
        """Adds to each context the tasks that its system ran under several token limits."""
        files: dict[tuple[str, ...], dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        for unit in units if len(units) > 1 else ():
            with suppress(InputError):
                document = {} if isinstance(unit, Unread) else as_object(read_json(unit.files[0]))
                if results := as_object(document.get("results")):
                    setup = Setup(document, unit.path, unit.scope.settings)
                    for task in results:
                        key = setup.model, setup.harness, setup.setup(task, ()), task
                        files[key][setup.setup(task, [task])].append(unit.path)
        varied = defaultdict(list)
        for (*_, task), by_limit in files.items():
            for path in chain(*by_limit.values()) if len(by_limit) > 1 else ():
                varied[path].append(task)
        return [
            unit
            if isinstance(unit, Unread)
            else replace(unit, context=json.dumps([unit.context, sorted(varied[unit.path])]))
            for unit in units
        ]

    def read(self, unit: Unit) -> Iterator[Record]:
        return read_results(unit, *json.loads(unit.context))


def _project_above(folder: Folder, path: str) -> str:
    """Empty unless the source is the folder that lm-eval made for one model."""
    with suppress(InputError):
        if folder.path == folder.scope.source and (
            as_object(read_json(path)).get("model_name_sanitized") == os.path.basename(folder.path)
        ):
            return project_above_model(folder.scope, path)
    return ""


FORMAT = LmEvalFormat()
