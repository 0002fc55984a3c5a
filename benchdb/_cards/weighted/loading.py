"""Reads a card's `weighted` block. A slip in it is refused, since it would misscore every run."""

import re
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise

from benchdb._cards.weighted.rubric import (
    RELATIONS,
    Bound,
    Cap,
    Condition,
    Dimension,
    Input,
    Ruling,
    ScoreTable,
    Thresholds,
    WeightedRubric,
    When,
    exact,
    show,
)
from benchdb._core.reading.fields import Fields, fold_key
from benchdb._core.reading.spelling import refuse_unknown_keys

MEASURED_FIGURES = ("speedup", "baseline_s", "candidate_s", "max_difference")
# Testing sensitivity scores the evidence twice for each input.
MAX_INPUTS = 200
_LARGEST_SCORE = 1_000_000
# Each type of input, with the other keys that it takes.
_TYPES = {
    "boolean": ("cited",),
    "integer": ("min", "max"),
    "number": ("min", "max", "median_of", "measured_by"),
}
_NAME = re.compile(r"[^\W_][\w -]*")
# Keys that the evidence uses for itself, beside a dimension's inputs.
_RESERVED = ("citations", "criteria", "source")

# What a condition may name, by folded name: its key, and whether it is true or false.
_Names = Mapping[str, tuple[str, bool]]
_Scale = tuple[Decimal, Decimal]


def load_rubric(front_matter: Fields) -> WeightedRubric | None:
    """None for a card that has no weighted rubric."""
    if "weighted" not in front_matter:
        return None
    block = front_matter.section("weighted")
    refuse_unknown_keys(
        block, ("lowest", "highest", "dimensions", "bands", "gates", "vetoes", "sensitivity")
    )
    lowest = _number(block, "lowest", Decimal(0), Decimal(_LARGEST_SCORE), default=Decimal(1))
    highest = _number(block, "highest", lowest, Decimal(_LARGEST_SCORE), default=Decimal(5))
    if highest <= lowest:
        raise block.error("highest", "`highest` must be above `lowest`. Raise it.")
    dimensions = _dimensions(block, (lowest, highest))
    names = _input_names([item for dimension in dimensions for item in dimension.inputs])
    names |= {fold_key(dimension.name): (dimension.name, False) for dimension in dimensions}
    bands, verdicts = _bands(block, (lowest, highest))
    return WeightedRubric(
        lowest=lowest,
        highest=highest,
        dimensions=dimensions,
        bands=bands,
        verdicts=verdicts,
        gates=tuple(_gate(gate, names, verdicts) for gate in block.sections("gates")),
        vetoes=tuple(_ruling(veto, names) for veto in block.sections("vetoes")),
        sensitivity=_number(block, "sensitivity", Decimal("0.001"), Decimal(1), Decimal("0.1")),
    )


def _dimensions(block: Fields, scale: _Scale) -> tuple[Dimension, ...]:
    listed = block.section("dimensions")
    if not listed:
        raise block.error("dimensions", "`weighted` has no `dimensions`. Add at least one.")
    sections = {_name(listed, name): listed.section(name) for name in listed}
    inputs = {name: _inputs(name, fields) for name, fields in sections.items()}
    every_input = [item for items in inputs.values() for item in items]
    if len(every_input) > MAX_INPUTS:
        raise block.error("dimensions", f"has more than {MAX_INPUTS} inputs. Split the card.")
    names = _input_names(every_input)
    dimensions = tuple(
        _dimension(name, fields, inputs[name], names, scale) for name, fields in sections.items()
    )
    if (total := sum((dimension.weight for dimension in dimensions), Decimal(0))) != 1:
        raise block.error("dimensions", f"the weights add up to {show(total)}. Make that 1.")
    return dimensions


def _input_names(inputs: list[Input]) -> dict[str, tuple[str, bool]]:
    return {fold_key(item.key): (item.key, item.type == "boolean") for item in inputs}


def _dimension(
    name: str, fields: Fields, inputs: tuple[Input, ...], names: _Names, scale: _Scale
) -> Dimension:
    refuse_unknown_keys(
        fields, ("title", "weight", "section", "inputs", "checklist", "tables", "caps")
    )
    own = {fold_key(item.name): (item.key, item.type == "boolean") for item in inputs}
    tables = fields.section("tables")
    if not tables and not fields.section("checklist"):
        raise fields.error("tables", f"`{name}` has nothing to score. Add `tables` or `checklist`.")
    return Dimension(
        name=name,
        title=fields.text("title") or name,
        weight=_number(fields, "weight", Decimal(0), Decimal(1)),
        section=tuple((fields.text("section") or name).split(".")),
        inputs=inputs,
        tables=tuple(_table(tables, key, own, scale) for key in tables),
        caps=tuple(_cap(cap, {**names, **own}, scale) for cap in fields.sections("caps")),
    )


def _inputs(dimension: str, fields: Fields) -> tuple[Input, ...]:
    checklist, declared = fields.section("checklist"), fields.section("inputs")
    criteria = [
        Input(
            key=f"{dimension}.{name}",
            name=_name(checklist, name),
            type="boolean",
            description=checklist.text(name),
            is_criterion=True,
            is_cited=True,
        )
        for name in checklist
    ]
    for name in declared:
        if name in checklist:
            raise declared.error(name, f"`{name}` is on the checklist too. Rename one of the two.")
    others = [_input(dimension, _name(declared, name), declared.section(name)) for name in declared]
    return (*criteria, *others)


def _input(dimension: str, name: str, fields: Fields) -> Input:
    kind = (fields.text("type") or "").lower()
    if kind not in _TYPES:
        raise fields.error("type", f"`{name}` needs a `type`. Choose from: {', '.join(_TYPES)}.")
    refuse_unknown_keys(fields, ("type", "description", *_TYPES[kind]))
    minimum, maximum = (_number(fields, key) if key in fields else None for key in ("min", "max"))
    if minimum is not None and maximum is not None and minimum >= maximum:
        raise fields.error("max", "`max` must be above `min`. Raise it.")
    measured_by = fields.text("measured_by")
    if measured_by not in (None, *MEASURED_FIGURES):
        choices = ", ".join(MEASURED_FIGURES)
        raise fields.error("measured_by", f"`{measured_by}` is not timed. Choose from: {choices}.")
    return Input(
        key=f"{dimension}.{name}",
        name=name,
        type=kind,
        description=fields.text("description"),
        minimum=minimum,
        maximum=maximum,
        is_cited=bool(fields.boolean("cited")),
        median_of=fields.text("median_of"),
        measured_by=measured_by,
    )


def _table(tables: Fields, name: str, own: _Names, scale: _Scale) -> ScoreTable:
    key, is_boolean = own.get(fold_key(name), (name, True))
    if is_boolean:
        raise tables.error(name, f"`{name}` is no number of this dimension. Add it to `inputs`.")
    thresholds = _thresholds(tables, name, "score")
    scores = tuple(_number(row, "score", *scale) for row in tables.sections(name))
    if any(better <= worse for better, worse in pairwise(scores)):
        raise tables.error(name, f"the scores of `{name}` must fall. Put the best row first.")
    return ScoreTable(key, thresholds, scores)


def _bands(block: Fields, scale: _Scale) -> tuple[Thresholds, tuple[str, ...]]:
    thresholds = _thresholds(block, "bands", "verdict")
    verdicts = tuple(row.required_text("verdict") for row in block.sections("bands"))
    if any(
        bound.is_upper or not scale[0] <= bound.limit <= scale[1] for bound in thresholds.bounds
    ):
        message = "each band starts `from` a total between `lowest` and `highest`. Mend its limit."
        raise block.error("bands", message)
    if len(set(verdicts)) < len(verdicts):
        raise block.error("bands", "two bands have the same verdict. Rename or merge them.")
    return thresholds, verdicts


def _thresholds(parent: Fields, name: str, result: str) -> Thresholds:
    """Exactly one row must be the first to hold for any value, and each row for some value."""
    rows = parent.sections(name)
    if len(rows) < 2:
        raise parent.error(name, f"`{name}` needs two or more rows, best first. Add them.")
    bounds: list[Bound] = []
    for row in rows:
        refuse_unknown_keys(row, (result, *RELATIONS))
        found = _bounds(row)
        if len(found) != (row is not rows[-1]):
            raise row.error(
                result,
                f"each row of `{name}` needs one of {', '.join(RELATIONS)}, except the last. "
                "Give that none: it takes every other value.",
            )
        if found and bounds and not _is_wider(found[0], bounds[-1]):
            message = f"this row of `{name}` must reach past the one above. Put the best row first."
            raise row.error(result, message)
        bounds += found
    return Thresholds(tuple(bounds))


def _is_wider(bound: Bound, previous: Bound) -> bool:
    if bound.is_upper != previous.is_upper or bound == previous:
        return False
    return bound.holds(previous.limit)


def _bounds(fields: Fields) -> list[Bound]:
    return [Bound(name, _number(fields, name)) for name in RELATIONS if name in fields]


def _cap(fields: Fields, names: _Names, scale: _Scale) -> Cap:
    refuse_unknown_keys(fields, ("score", "when"))
    return Cap(_number(fields, "score", *scale), _when(fields, names))


def _ruling(fields: Fields, names: _Names) -> Ruling:
    refuse_unknown_keys(fields, ("verdict", "when"))
    return Ruling(fields.required_text("verdict"), _when(fields, names))


def _gate(fields: Fields, names: _Names, verdicts: tuple[str, ...]) -> Ruling:
    gate = _ruling(fields, names)
    for verdict in verdicts:
        if verdict.lower() == gate.verdict.lower():
            return replace(gate, verdict=verdict)
    raise fields.error("verdict", f"`{gate.verdict}` is no band. Choose: {', '.join(verdicts)}.")


def _when(parent: Fields, names: _Names) -> When:
    tests = parent.section("when")
    if not tests:
        raise parent.error("when", "`when` is missing or empty. Give it a condition.")
    conditions = []
    for name in tests:
        if fold_key(name) not in names:
            known = ", ".join(sorted({key for key, _ in names.values()}))
            raise tests.error(name, f"`{name}` names nothing on this card. Choose from: {known}.")
        key, is_boolean = names[fold_key(name)]
        conditions += [Condition(key, test) for test in _expectations(tests, name, is_boolean)]
    return When(conditions)


def _expectations(tests: Fields, name: str, is_boolean: bool) -> list[bool] | list[Bound]:
    if is_boolean and not tests.is_section(name) and (answer := tests.boolean(name)) is not None:
        return [answer]
    if not is_boolean and tests.is_section(name) and (section := tests.section(name)):
        refuse_unknown_keys(section, tuple(RELATIONS))
        return _bounds(section)
    wanted = "true or false" if is_boolean else "a threshold, such as {below: 1}"
    raise tests.error(name, f"`{name}` cannot be tested that way. Give {wanted}.")


def _name(fields: Fields, name: str) -> str:
    if not _NAME.fullmatch(name) or fold_key(name) in _RESERVED:
        raise fields.error(
            name,
            f"`{name}` cannot be a name. Use letters, digits and underscores, "
            f"and none of: {', '.join(_RESERVED)}.",
        )
    return name


def _number(
    fields: Fields,
    key: str,
    lowest: Decimal | None = None,
    highest: Decimal | None = None,
    default: Decimal | None = None,
) -> Decimal:
    typed = fields.number(key)
    number = default if typed is None else exact(typed)
    if number is None:
        raise fields.error(key, f"`{key}` is missing or blank. Give a number.")
    if lowest is not None and highest is not None and not lowest <= number <= highest:
        message = f"`{key}` is {show(number)}. Give one from {show(lowest)} to {show(highest)}."
        raise fields.error(key, message)
    return number
