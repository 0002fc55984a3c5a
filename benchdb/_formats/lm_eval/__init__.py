"""lm-evaluation-harness, 0.3 and later. A results file and its samples files are a unit."""

import os
import re
from collections.abc import Iterator

from benchdb._core.folders import Folder, result_files
from benchdb._core.records import Problem, Record
from benchdb._formats.discovery import Unit
from benchdb._formats.lm_eval.results import read_results
from benchdb._formats.lm_eval.samples import SAMPLES_NAME, TIMESTAMP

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
        paired = set()
        for name in result_files(folder, ".json"):
            stamped = _RESULTS_NAME.fullmatch(name)
            head = folder.head(name)
            is_own = _STARTS_WITH_TASK.search(head) and _OWN_KEYS.search(head)
            # By its name too, so that a file that was cut short is reported.
            if is_own or (stamped and (stamped[1] == "results" or stamped[2] in samples)):
                path, stamp = os.path.join(folder.path, name), stamped[2] if stamped else ""
                paired.add(stamp)
                yield Unit(path, (path, *samples.get(stamp, ())), folder.scope)
        for stamp in sorted(samples.keys() - paired):
            yield Unit(samples[stamp][0], tuple(samples[stamp]), folder.scope)

    def read(self, unit: Unit) -> Iterator[Record]:
        if found := SAMPLES_NAME.fullmatch(os.path.basename(unit.path)):
            message = (
                "these lm-eval samples name no model, and were passed over. Put their "
                f"results_{found[2]}.json beside them."
            )
            yield Problem(path=unit.path, severity="warning", message=message)
        else:
            yield from read_results(unit)


FORMAT = LmEvalFormat()
