"""Prints a figure beside its target."""

import statistics
from collections.abc import Sequence

import click


def report(work: str, figure: str, target: str = "", is_met: bool | None = None) -> None:
    verdict = {True: "met", False: "MISSED", None: ""}[is_met]
    click.echo(f"{work:<56} {figure:<32} {target:<24} {verdict}".rstrip())


def report_ratio(
    work: str, own: Sequence[float], other: Sequence[float], most: float, aim: float | None = None
) -> None:
    """Each of own was timed beside one of other, so a slow spell of the machine hits both."""
    ratios = [one / beside for one, beside in zip(own, other, strict=True)]
    ratio = statistics.median(ratios)
    spread = f" ({min(ratios):.3g}-{max(ratios):.3g})" if len(ratios) > 1 else ""
    target = f"at most {most}" + (f", aim {aim}" if aim else "")
    report(work, f"{statistics.median(own):.2f} s, {ratio:.3g}{spread}", target, ratio <= most)
