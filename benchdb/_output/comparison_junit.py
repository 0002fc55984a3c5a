"""A comparison as JUnit XML, which any CI system shows."""

from junitparser import Failure, JUnitXml, Skipped, TestCase, TestSuite

from benchdb._analysis.comparisons.results import UNDECIDED, Comparison
from benchdb._core.text_tables import plain

# XML cannot hold these, even escaped.
_NOT_IN_XML = dict.fromkeys((*range(0xD800, 0xE000), 0xFFFE, 0xFFFF), "\ufffd")


def junit_text(found: Comparison, *, is_strict: bool) -> str:
    """It holds a failure exactly when the gate fails. What cannot be decided is skipped."""
    suite = TestSuite(_text(f"{found.base.label} → {found.head.label}"))
    cases = []
    for move in found.metrics:
        is_open = move.verdict in UNDECIDED
        detail = f"{move.heading}. {move.reason}"
        cases.append(_case("metrics", move.metric, detail, " ".join(move.failures), is_open))
    failed = {move.metric for move in found.metrics if move.failures}
    for fall in found.falls:
        recorded = {"Reason": fall.reason, "Before": fall.answer_before, "After": fall.answer_after}
        detail = " ".join([f"{fall.move}.", *(f"{k}: {v}" for k, v in recorded.items() if v)])
        failure = fall.move if fall.metric in failed else ""
        cases.append(_case("cards", fall.label.removeprefix("card "), detail, failure, True))
    own = {failure for move in found.metrics for failure in move.failures}
    others = [
        one for one in (*found.failures, *found.strict_failures * is_strict) if one not in own
    ]
    detail = " ".join([f"{found.heading}.", found.reason, *found.warnings])
    cases.append(_case("gate", "evidence", detail, " ".join(others), found.delta is None))
    suite.add_testcases(cases)
    # By this name, ingest knows that the file holds no results.
    report = JUnitXml("benchdb")
    report.add_testsuite(suite)
    report.update_statistics()  # type: ignore[no-untyped-call]
    return str(report.tostring().decode())  # type: ignore[no-untyped-call]


def _case(kind: str, name: str, detail: str, failure: str, is_open: bool) -> TestCase:
    case = TestCase(_text(name), f"benchdb.{kind}", 0)
    if failure or is_open:
        result = Failure(_text(failure)) if failure else Skipped(_text(detail))
        result.text = _text(detail)
        case.result = [result]
    else:
        case.system_out = _text(detail)
    return case


def _text(text: str) -> str:
    return plain(text).translate(_NOT_IN_XML)
