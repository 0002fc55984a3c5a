"""`prices` in benchdb.yml: what a model's tokens cost."""

import datetime as dt
from dataclasses import dataclass

from benchdb._core.errors import InputError
from benchdb._core.reading.fields import Fields
from benchdb._core.reading.spelling import refuse_unknown_keys
from benchdb._core.records import Problem
from benchdb._core.settings import Settings

_INPUT = "input_usd_per_million"
_CACHED = "cached_input_usd_per_million"
_OUTPUT = "output_usd_per_million"
PRICE_KEYS = (_INPUT, _CACHED, _OUTPUT)
_EXAMPLE = f"Write `{{{_INPUT}: 3, {_OUTPUT}: 15}}`, or `free`."


@dataclass(frozen=True, slots=True)
class Price:
    """US dollars per million tokens."""

    model: str
    # The first day on which it holds; empty for always.
    since: str
    input_usd: float
    cached_input_usd: float
    output_usd: float

    def cost_usd(self, tokens_in: int, tokens_cached: int | None, tokens_out: int) -> float:
        """tokens_in includes the cached ones."""
        cached = min(tokens_cached or 0, tokens_in)
        inputs = (tokens_in - cached) * self.input_usd + cached * self.cached_input_usd
        return round((inputs + tokens_out * self.output_usd) / 1e6, 12)


def read_prices(settings: Settings) -> tuple[list[Price], list[Problem]]:
    """A model with a faulty price gets none, and the others keep theirs."""
    prices: dict[tuple[str, str], Price] = {}
    problems = []
    try:
        table = settings.fields.section("prices")
    except InputError as error:
        return [], [Problem.of(error)]
    for typed in table:
        model = settings.model_aliases.get(typed, typed)
        try:
            own = _prices_of(table, typed, model)
            keys = {(model, price.since) for price in own}
            if len(keys) < len(own) or not keys.isdisjoint(prices):
                raise table.error(typed, f"{model} has two prices for one day. Add `since: DATE`.")
            prices |= {(model, price.since): price for price in own}
        except InputError as error:
            problems.append(Problem.of(error))
    return list(prices.values()), problems


def price_on(day: dt.date, model: str, settings: Settings) -> Price | None:
    name = settings.model_aliases.get(model, model).casefold()
    own = [price for price in read_prices(settings)[0] if price.model.casefold() == name]
    begun = (price for price in own if price.since <= day.isoformat())
    return max(begun, key=lambda price: price.since, default=None)


def _prices_of(table: Fields, typed: str, model: str) -> list[Price]:
    value = table[typed]
    if isinstance(value, str) and value.strip().lower() in ("free", "0"):
        return [Price(model, "", 0.0, 0.0, 0.0)]
    entries = value if isinstance(value, list) else [value]
    if not entries or not all(isinstance(entry, Fields) for entry in entries):
        raise table.error(typed, f"`{typed}` has no price. {_EXAMPLE}")
    for entry in entries:
        refuse_unknown_keys(entry, (*PRICE_KEYS, "since"))
    return [read_price(entry, model, _EXAMPLE) for entry in entries]


def read_price(entry: Fields, model: str, remedy: str) -> Price:
    input_usd, cached_usd, output_usd = map(entry.dollars, PRICE_KEYS)
    if input_usd is None or output_usd is None or min(input_usd, cached_usd or 0, output_usd) < 0:
        raise entry.error(_INPUT, f"{model} needs both prices, each 0 or more. {remedy}")
    since = entry.date("since")
    cached_usd = input_usd if cached_usd is None else cached_usd
    return Price(model, since.isoformat() if since else "", input_usd, cached_usd, output_usd)
