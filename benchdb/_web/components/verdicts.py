"""The sentences at the top of an overview, which the list of suites repeats."""

from dataclasses import replace

from benchdb._analysis.counting import RankScope
from benchdb._output import standings as words
from benchdb._web.components import standings
from benchdb._web.components.measures import metrics_of, usual_measure
from benchdb._web.visit import Row, Visit


def headline(visit: Visit, scope: RankScope, metric: str | None = None) -> Row:
    """On one metric that the visitor chose, or else on the suite as a whole."""
    measures = metrics_of(visit, scope.suite)
    usual = usual_measure(visit, scope.suite)
    # A pass rate is called so, and not the score.
    name = metric or (usual.metric and usual.metric.is_verdict and usual.metric.metric)
    measure = next((one for one in measures if one.name == name), usual)
    if usual.is_score and not metric and measure.bounds == (0, 1):
        # The page ranks by the score anyway, and a second ranking would take as long again.
        scores = standings.ranking(visit, replace(scope, metric=None))
        rows = [{**row, "mean": row["mean"] and row["mean"] / 100} for row in scores]
    else:
        rows = standings.ranking(visit, replace(scope, metric=measure.name))
    metrics = [one.metric for one in measures if one.metric]
    quality = [one for one in metrics if one.is_quality]
    if not rows:
        verdict = words.Verdict("No run matches these filters.")
    elif metric or len(quality) < 2:
        verdict = words.verdict(rows, measure.definition)
    else:
        summary = [
            {**row, "metric": one.metric, "is_quality": True}
            for one in quality
            for row in standings.ranking(visit, replace(scope, metric=one.metric))
        ]
        if not measure.is_score:
            # Without a scale, the sentences keep the main metric's own unit, as the page does.
            metrics = [replace(one, minimum=None) for one in metrics]
        is_alone = len(rows) == 1
        verdict = (
            words.means_verdict(rows[0], summary, metrics)
            if is_alone
            else words.suite_verdict(rows, summary, metrics)
        )
    date = max((row["last_date"] or "" for row in rows), default=None)
    has_costs = measure.is_main and any(row["cost_per_run_usd"] for row in rows)
    return {
        **verdict._asdict(),
        "date": date,
        "cheapest": words.cheapest_choice(rows) if has_costs and len(rows) > 1 else None,
    }
