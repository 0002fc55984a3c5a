"""A scorecard for a terminal or a pull request comment, verdict first."""

import json
from collections.abc import Mapping
from functools import partial
from typing import Any

from benchdb._core.text_tables import bullets, escaper, table


def render_scorecard(scorecard: Mapping[str, Any], output_format: str) -> str:
    if output_format == "json":
        return json.dumps(scorecard, indent=2)
    is_markdown, listed = output_format == "markdown", partial(bullets, output_format=output_format)

    def heading(title: str) -> str:
        return f"### {title}" if is_markdown else title

    verdict = f"Verdict: {escaper(output_format)(scorecard['verdict'])}"
    blocks = [
        f"## {verdict}" if is_markdown else verdict,
        listed(_summary(scorecard)),
        heading("Derivation"),
        _derivation(scorecard, output_format),
    ]
    if deciding := scorecard["sensitivity"]["deciding"]:
        blocks += [heading("Changes that would move the verdict"), listed(map(_change, deciding))]
    if fixes := scorecard["fixes"]:
        blocks += [heading("Fixes, each on its own"), listed(_fix(scorecard, f) for f in fixes)]
    citations = [
        f"{dimension['name']}, {name}: {citation}"
        for dimension in scorecard["dimensions"]
        for name, citation in dimension["citations"].items()
    ]
    if citations and is_markdown:
        blocks += ["<details><summary>Citations</summary>", listed(citations), "</details>"]
    return "\n\n".join(blocks)


def _summary(scorecard: Mapping[str, Any]) -> list[str]:
    sensitivity, card = scorecard["sensitivity"], scorecard["card"]
    total = f"Total: {scorecard['total']:.2f} of {scorecard['max_total']}"
    if scorecard["gates"]:
        total += f", which without gates would be {scorecard['ungated_band']}"
    return [
        *(f"Why {verdict}: {reason}" for verdict, reason in scorecard["vetoes"].items()),
        *(f"Gate: {gate}" for gate in scorecard["gates"]),
        total,
        f"Sensitivity: {sensitivity['stamp']}; {len(sensitivity['deciding'])} of "
        f"{sensitivity['tested']} changes to one input move the verdict",
        *(f"Caution: {caution}" for caution in scorecard["cautions"]),
        f"Card: {card['id']}" + (f", version {card['version']}" if card["version"] else ""),
    ]


def _derivation(scorecard: Mapping[str, Any], output_format: str) -> str:
    rows = [
        (
            dimension["name"],
            dimension["score"],
            f"{dimension['weight']:g}",
            f"{dimension['weight'] * dimension['score']:g}",
            "; ".join(dimension["derivation"]),
        )
        for dimension in scorecard["dimensions"]
    ]
    header = ("Dimension", "Score", "Weight", "Weighted", "The score is the lowest of")
    return table(header, rows, output_format)


def _change(change: Mapping[str, Any]) -> str:
    return (
        f"{change['input']} from {json.dumps(change['from'])} to {json.dumps(change['to'])}: "
        f"total {change['total']:.2f}, {change['verdict']}"
    )


def _fix(scorecard: Mapping[str, Any], fix: Mapping[str, Any]) -> str:
    name = fix["dimension"]
    verdict = f", verdict {fix['verdict']}" if fix["verdict"] != scorecard["verdict"] else ""
    return (
        f"{name} {scorecard['scores'][name]} to {fix['score']}, "
        f"total {fix['total']:.2f}{verdict}: {', and '.join(fix['changes'])}"
    )
