"""The pass or fail that most tools give each run."""

from benchdb._core.records import Metric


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
