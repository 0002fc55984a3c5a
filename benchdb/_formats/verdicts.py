"""The pass or fail that most tools give each run."""

from collections.abc import Mapping
from typing import Any

from benchdb._core.records import Metric, ReportedFigure


def verdict_metric(suite: str, name: str, *, is_main: bool = True) -> Metric:
    return Metric(
        suite=suite,
        name=name,
        better="higher",
        minimum=0,
        maximum=1,
        is_verdict=True,
        is_main=is_main,
    )


def reported_pass_rate(batch: Mapping[str, Any], name: str, passed: int, of: int) -> ReportedFigure:
    rate = passed / of
    return ReportedFigure(**batch, name=name, value=rate, score=100 * rate, is_headline=True)
