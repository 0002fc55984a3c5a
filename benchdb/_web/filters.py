"""The filters that pages share: one suite and variant, and optionally a harness and dates."""

from dataclasses import dataclass

from benchdb._web.visit import MissingError, Row, Visit


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    suite: str
    variant: str
    harness: str | None
    first: str | None
    last: str | None
    # What the visitor can choose from.
    suites: list[Row]
    variants: list[str]
    harnesses: list[str]

    @property
    def has_dates(self) -> bool:
        return bool(self.first or self.last)

    @property
    def filters(self) -> Row:
        """The parameters of an address, and of a query."""
        return {
            "suite": self.suite,
            "variant": self.variant,
            "harness": self.harness,
            "from": self.first,
            "to": self.last,
        }


def read_scope(
    visit: Visit, *, card: str | None = None, model: str | None = None
) -> Filters | None:
    """What the address asks for, among the suites of a card or model. None if there are none."""
    narrowing = {"card": card, "model": model}
    suites = visit.rows("scope.suites", narrowing)
    suite = visit.text("suite")
    if suite and not visit.row("scope.has_suite", suite=suite, card=card):
        subject = f"card “{card}” in the suite" if card else "suite"
        raise MissingError(f"There is no {subject} “{suite}”.")
    if not suite and not suites:
        return None
    suite = suite or suites[0]["suite"]
    entries = visit.rows("scope.entries", narrowing, suite=suite)
    # A variant in which every run is pending must not hide the others' results.
    offered = [entry for entry in entries if entry["has_results"]] or entries
    variants = [entry["variant"] for entry in offered]
    variant = visit.arguments.get("variant")
    if variant is None:
        variant = _usual_variant(variants)
    harness = visit.text("harness")
    harnesses = {entry["harness"] for entry in entries if entry["variant"] == variant}
    first, last = visit.dates()
    return Filters(
        suite=suite,
        variant=variant,
        harness=harness,
        first=first,
        last=last,
        suites=suites,
        variants=sorted({*variants, variant}),
        harnesses=sorted(harnesses | ({harness} if harness else set())),
    )


def _usual_variant(variants: list[str]) -> str:
    """The default variant where there is one, else the one that most models ran."""
    if "" in variants or not variants:
        return ""
    return max(sorted(set(variants)), key=variants.count)
