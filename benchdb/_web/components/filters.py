"""The filters that pages share: a suite and variant, and optionally a harness, tag and dates."""

from dataclasses import dataclass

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
    # What the visitor can choose from.
    suites: list[Row]
    variants: list[str]
    harnesses: list[str]
    tags: list[str]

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
        }


def read_filters(
    visit: Visit, *, card: str | None = None, model: str | None = None
) -> Filters | None:
    """One suite and variant, among those of a card or model. None if there are none."""
    suites = visit.rows("filters.suites", card=card, model=model)
    suite = _named_suite(visit, card)
    if not suite and not suites:
        return None
    suite = suite or suites[0]["suite"]
    entries = visit.rows("filters.entries_of_card", suite=suite, card=card) if card else []
    entries = entries or visit.remembered(_entries, suite)
    entries = [entry for entry in entries if model in (None, entry["model"])]
    # A variant in which every run is pending must not hide the others' results.
    offered = [entry for entry in entries if entry["has_results"]] or entries
    variants = [entry["variant"] for entry in offered]
    variant = visit.arguments.get("variant", _usual_variant(variants))
    harnesses = {entry["harness"] for entry in entries if entry["variant"] == variant}
    return _carried(visit, suite, variant, suites, {*variants}, harnesses)


def read_open_filters(visit: Visit) -> Filters:
    """For a page that shows every suite and variant unless the address names one."""
    suite = _named_suite(visit, None)
    entries = visit.remembered(_entries, suite)
    suites = visit.rows("filters.suites", card=None, model=None)
    variants, harnesses = ({entry[name] for entry in entries} for name in ("variant", "harness"))
    variant = visit.arguments.get("variant")
    # The empty string is the default variant, so * stands for all, unless one has that name.
    if variant == "*" and variant not in variants:
        variant = None
    return _carried(visit, suite, variant, suites, variants if suite else set(), harnesses)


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
    harnesses: set[str],
) -> Filters:
    """The filters, which every link on the page carries from here on."""
    first, last = visit.dates()
    harness, tag = visit.text("harness"), visit.text("tag")
    tags = {row["tag"] for row in visit.if_allowed(visit.rows, "filters.tags", suite=suite) or ()}
    filters = Filters(
        suite=suite,
        variant=variant,
        harness=harness,
        tag=tag,
        first=first,
        last=last,
        suites=suites,
        variants=_including(variants, variant),
        harnesses=_including(harnesses, harness),
        tags=_including(tags, tag),
    )
    visit.links.carry(filters.parameters)
    return filters


def _including(options: set[str], chosen: str | None) -> list[str]:
    return sorted(options if chosen is None else options | {chosen})


def _usual_variant(variants: list[str]) -> str:
    """The default variant where there is one, else the one that most models ran."""
    if "" in variants or not variants:
        return ""
    return max(sorted(set(variants)), key=variants.count)
