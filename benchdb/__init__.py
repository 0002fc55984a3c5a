"""Track AI benchmark results. The names in __all__ are public; every submodule is private."""

import importlib
from typing import TYPE_CHECKING

from benchdb._version import VERSION

if TYPE_CHECKING:
    from benchdb._core.errors import BenchdbError, InputError
    from benchdb._core.folders import Folder, Scope
    from benchdb._core.records import (
        Artifact,
        CardVersion,
        Criterion,
        Judgement,
        Metric,
        Problem,
        ReportedFigure,
        Run,
        Step,
        VersionClues,
    )
    from benchdb._execute.log.batches import Batch, batch
    from benchdb._formats.discovery import Format, Unit
    from benchdb._ingest import IngestSummary, ingest
    from benchdb._ingest.frames import ingest_frame
    from benchdb._output.export.frames import read_query, read_view

__version__ = VERSION
__all__ = [
    "Artifact",
    "Batch",
    "BenchdbError",
    "CardVersion",
    "Criterion",
    "Folder",
    "Format",
    "IngestSummary",
    "InputError",
    "Judgement",
    "Metric",
    "Problem",
    "ReportedFigure",
    "Run",
    "Scope",
    "Step",
    "Unit",
    "VersionClues",
    "batch",
    "ingest",
    "ingest_frame",
    "read_query",
    "read_view",
]
# The lightest first, so that `batch` loads no more than it needs.
_HOMES = (
    "_core.errors",
    "_core.records",
    "_core.folders",
    "_execute.log.batches",
    "_formats.discovery",
    "_ingest",
    "_ingest.frames",
    "_output.export.frames",
)


def __getattr__(name: str) -> object:
    # Loaded on first use, because every command and every Datasette imports this package.
    if name in __all__:
        for home in _HOMES:
            module = importlib.import_module(f"{__name__}.{home}")
            if hasattr(module, name):
                return getattr(module, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
