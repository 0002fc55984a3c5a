"""The filters that pages share: a suite and variant, and optionally a metric, a tag and more."""

from dataclasses import dataclass

from benchdb._web.components.measures import Measure, chosen_measure, metrics_of
from benchdb._web.visit import MissingError, Row, Visit


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    # None only on the pages that can show several.
    suite: str | None
    variant: str | None
    harness: str | None
    tag: str | None
    first: str | None
    last: str | None
    # As the address names it. The measure is the usual one where it names none.
    metric: str | None
    measure: Measure
    # Those of the variant, whatever else narrows it.
    systems: list[str]
    is_dated: bool
    # What the visitor can choose from.
    suites: list[Row]
    variants: list[str]
    harnesses: list[str]
    tags: list[str]
    metrics: list[Measure]

    @property
    def has_dates(self) -> bool:
        return bool(self.first or self.last)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.harness or self.tag or self.has_dates)

    @property
    def parameters(self) -> Row:
        """Of an address, and of a query."""
        return {
            "suite": self.suite,
            "variant": self.variant,
            "harness": self.harness,
            "tag": self.tag,
            "from": self.first,
            "to": self.last,
            "metric": self.metric,
        }


def read_filters(
    visit: Visit, *, card: str | None = None, model: str | None = None, system: str | None = None
) -> Filters | None:
    """One suite and variant, among those of a card, model or system. None if there are none."""
    suites = visit.rows("filters.suites", card=card, model=model, system=system)
    suite = _named_suite(visit, card)
    if not suite and not suites:
        return None
    suite = suite or suites[0]["suite"]
    entries = visit.rows("filters.entries_of_card", suite=suite, card=card) if card else []
    entries = entries or visit.remembered(_entries, suite)
    own = [e for e in entries if model in (None, e["model"]) and system in (None, e["system"])]
    variant = visit.arguments.get("variant", _latest_variant(own))
    variants = {entry["variant"] for entry in own if entry["has_results"]}
    return _carried(visit, suite, variant, suites, variants, entries)


def read_open_filters(visit: Visit) -> Filters:
    """For a page that shows every suite and variant unless the address names one."""
    suites = visit.rows("filters.suites", card=None, model=None, system=None)
    suite = _named_suite(visit, None) or (suites[0]["suite"] if len(suites) == 1 else None)
    entries = visit.remembered(_entries, suite)
    variants = {entry["variant"] for entry in entries}
    variant = visit.arguments.get("variant")
    # The empty string is the default variant, so * stands for all, unless one has that name.
    if variant == "*" and variant not in variants:
        variant = None
    return _carried(visit, suite, variant, suites, variants if suite else set(), entries)


def _entries(visit: Visit, suite: str | None) -> list[Row]:
    return visit.rows("filters.entries", suite=suite)


def _named_suite(visit: Visit, card: str | None) -> str | None:
    suite = visit.text("suite")
    if suite and not visit.row("filters.has_suite", suite=suite, card=card):
        subject = f"card “{card}” in the suite" if card else "suite"
        raise MissingError(f"There is no {subject} “{suite}”.")
    return suite


def _carried(
    visit: Visit,
    suite: str | None,
    variant: str | None,
    suites: list[Row],
    variants: set[str],
    entries: list[Row],
) -> Filters:
    """The filters, which every link on the page carries from here on."""
    first, last = visit.dates()
    harness, tag = visit.text("harness"), visit.text("tag")
    tags = {row["tag"] for row in visit.if_allowed(visit.rows, "filters.tags", suite=suite) or ()}
    entries = [entry for entry in entries if variant in (None, entry["variant"])]
    filters = Filters(
        suite=suite,
        variant=variant,
        harness=harness,
        tag=tag,
        first=first,
        last=last,
        metric=visit.text("metric"),
        measure=chosen_measure(visit, suite),
        systems=sorted({entry["system"] for entry in entries}),
        is_dated=bool(first or last or any(entry["last_date"] for entry in entries)),
        suites=suites,
        variants=_including(variants, variant),
        harnesses=_including({entry["harness"] for entry in entries}, harness),
        tags=_including(tags, tag),
        metrics=metrics_of(visit, suite),
    )
    visit.links.carry(filters.parameters)
    return filters


def _including(options: set[str], chosen: str | None) -> list[str]:
    return sorted(options if chosen is None else options | {chosen})


def usual_variant(visit: Visit, suite: str) -> str:
    return _latest_variant(visit.remembered(_entries, suite))


def _latest_variant(entries: list[Row]) -> str:
    """The last to have run, or the busiest of those. One without a score hides no other."""
    entries = [entry for entry in entries if entry["has_results"]] or entries
    scored = {entry["variant"] for entry in entries if entry["runs"]}
    entries = [entry for entry in entries if entry["variant"] in scored or not scored]
    last = max((entry["last_date"] or "" for entry in entries), default="")
    latest = {entry["variant"] for entry in entries if (entry["last_date"] or "") == last}
    sizes = {name: sum(e["runs"] for e in entries if e["variant"] == name) for name in latest}
    return str(min(latest, key=lambda name: (-sizes[name], name), default=""))
