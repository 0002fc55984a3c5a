"""Which of a file's tables holds the results, and whether as cases or as totals."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

from benchdb._core.errors import InputError
from benchdb._core.questions import Answer, Question
from benchdb._core.wording import some
from benchdb._formats.tables import cells, names, shapes
from benchdb._formats.tables.declared import declared_columns, is_total
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.nesting import BREAKDOWN
from benchdb._formats.tables.roles import Roles, holds_systems, is_binary
from benchdb._formats.tables.table import Column, Table, distinct

# The column that the names of other columns become.
HEADER = "header"
_FEW_ROWS = 12
_AGGREGATE = re.compile(r"(^|_)(avg|mean|average|rate|accuracy|acc|mrr|pct|%)(_|$)")
_TRAINING = re.compile(r"(^|_)(epoch|step|steps|iter|iteration|lr|learning_rate|grad_norm)$")
# Columns that only benchdb's own exports and baselines have.
_EXPORTED = {
    "ci_low",
    "card_hash",
    "card_version_id",
    "stack_hash",
    "baseline_of",
    "model_labelled",
}


class Holds(IntEnum):
    """What a table holds, the most useful last."""

    NOTHING = 0
    # Numbers that a person must vouch for.
    PERHAPS = 1
    BREAKDOWN = 2
    TOTALS = 3
    TOTALS_BY_SYSTEM = 4
    CASES = 5


@dataclass(frozen=True, slots=True)
class Layout:
    roles: Roles
    holds: Holds
    # Names in the mapping that are no column here, each with its field.
    absent: Mapping[str, str]
    question: Question | None = None

    @property
    def is_totals(self) -> bool:
        return self.holds in (Holds.TOTALS, Holds.TOTALS_BY_SYSTEM)


def choose_layout(
    tables: list[Table], mapping: TableMapping, given: Mapping[str, str], path: str
) -> Layout | None:
    if any(_is_own_export(table) for table in tables[:1]):
        return None
    if wanted := given.get("table"):
        known = some(f"`{table.name}`" for table in tables if table.name)
        tables = [table for table in tables if names.key_of(table.name) == names.key_of(wanted)]
        if not tables:
            raise InputError(path, f"has no table `{wanted}`. Give `--set table=` one of: {known}.")
    layouts = [_lay_out(table, mapping, given, path) for table in tables]
    best = max(layouts, key=_merit, default=None)
    if best is None:
        return None
    table = best.roles.table
    for other in layouts:
        rest = other.roles.table
        if other is not best and other.is_totals and rest.lines and not best.is_totals:
            table.totals = table.totals + [
                (one.name, cell) for one in _measured(other.roles) for cell in one.cells
            ]
        elif (
            other is not best
            and other.holds == best.holds == Holds.CASES
            and rest.name != table.name
            and rest.name
            and not set(rest.columns)
            & {one.name for one in table.columns.values() if one.is_outer and len(one.counts) > 1}
        ):
            table.notes.append(
                f"`{rest.name}` holds results too. To read it instead: --set 'table={rest.name}'"
            )
    return best


def _merit(layout: Layout) -> tuple[int, ...]:
    roles = layout.roles
    is_sure = any(names.quality(one.name) == 2 or one.kind == "verdict" for one in _measured(roles))
    return -len(layout.absent), layout.holds, is_sure or bool(roles["score"]), roles.table.size


def _measured(roles: Roles) -> list[Column]:
    return [*roles["score"], *roles["metrics"]]


def _is_own_export(table: Table) -> bool:
    columns = table.columns.keys()
    if columns >= {"suite", "variant", "model", "harness"} and all(
        names.main_rank(one) is None for one in columns
    ):
        return True
    return not columns.isdisjoint(("suite", "run")) and not columns.isdisjoint(_EXPORTED)


def _lay_out(table: Table, mapping: TableMapping, given: Mapping[str, str], path: str) -> Layout:
    declared, absent = declared_columns(table, mapping)
    table = shapes.without_summary_rows(
        table, [*declared.get("card", ()), *declared.get("model", ())]
    )
    # One object that names no question is a summary, whatever else it names.
    is_summary = table.size == 1 and not any(
        "prompt" in one.suggests and one.kind == "text" for one in table.columns.values()
    )
    wide = next((field for field in ("cards", "models") if declared.get(field)), None)
    if wide:
        table = shapes.melted(table, {name: {"score": name} for name in declared.pop(wide)}, HEADER)
        # The other numbers of a row describe it, and were measured on none of these runs.
        declared = {"metrics": [], **declared, wide[:-1]: [HEADER], "score": ["score"]}
    elif not any(map(declared.get, ("score", "metrics", "criteria"))):
        turned = shapes.with_metrics_as_columns(table)
        table = (
            turned
            if all(name in turned.columns for held in declared.values() for name in held)
            else table
        )
        groups = {} if "setup" in declared else shapes.systems_in_names(table)
        if groups:
            table = shapes.melted(table, groups, HEADER)
            declared["setup"] = [HEADER]
    if not table.size:
        table = replace(table, columns={name: Column(name, []) for name in table.columns})
    roles = Roles(table, declared, given)
    is_vouched = bool(wide or any(map(mapping.columns.get, ("score", "metrics", "criteria"))))
    holds = _holds(roles, is_vouched, path, given)
    if is_summary and not table.is_listed and holds == Holds.CASES and not is_vouched:
        holds = Holds.TOTALS_BY_SYSTEM if table.size > 1 else Holds.TOTALS
    return Layout(roles, *_doubted(roles, holds, absent, path, mapping))


def _holds(roles: Roles, is_vouched: bool, path: str, given: Mapping[str, str]) -> Holds:
    table, measured = roles.table, _measured(roles)
    if not measured or not table.size:
        return Holds.NOTHING
    has_rows_of_its_own = roles.is_card_named and (table.is_listed or bool(roles["prompt"]))
    if not is_vouched:
        if (
            not has_rows_of_its_own
            and table.size > 1
            and any(
                _TRAINING.search(one.key) and len(one.counts) > 1 for one in table.columns.values()
            )
        ):
            return Holds.NOTHING
        if shapes.NO_TOTAL.search(names.key_of(table.name)):
            return Holds.NOTHING
        if not _is_evaluation(roles, path, given):
            return (
                Holds.PERHAPS
                if table.size > 1 and (roles["card"] or roles["model"])
                else Holds.NOTHING
            )
    has_verdicts = any(
        (one.kind != "number" and one.kind != "empty" and names.quality(one.name))
        or one.kind == "verdict"
        for one in measured
    )
    systems = [one for field in ("model", "setup", "harness") for one in roles[field]]
    if has_rows_of_its_own or "card" in given:
        return Holds.CASES
    if table.size == 1:
        return Holds.BREAKDOWN if BREAKDOWN.search(names.key_of(table.name)) else Holds.TOTALS
    card = roles.one("card")
    is_aggregate = any(_AGGREGATE.search(one.key) and not is_binary(one) for one in measured)
    if card is None:
        apart = [*systems, *roles["date"], *roles["batch"], *roles["stack"], *roles["repeat"]]
        if (
            apart
            and distinct(*apart) == table.size
            and (is_aggregate or not has_verdicts)
            and (systems or is_aggregate)
        ):
            return Holds.TOTALS_BY_SYSTEM
        return Holds.BREAKDOWN if is_aggregate and roles["tags"] else Holds.CASES
    is_keyed = card.is_outer and not has_verdicts and len(card.counts) == table.size <= _FEW_ROWS
    is_slice = (names.TAG.fullmatch(card.key) and not card.suggests) or (
        BREAKDOWN.search(names.key_of(table.name)) and is_aggregate
    )
    return Holds.BREAKDOWN if is_keyed or is_slice else Holds.CASES


def _is_evaluation(roles: Roles, path: str, given: Mapping[str, str]) -> bool:
    """A data set has numbers and flags too, but nothing in it was run."""
    measured, table = _measured(roles), roles.table
    strength = max(2 if one.kind == "verdict" else names.quality(one.name) for one in measured)
    has_system = bool(roles["model"] or roles["setup"] or given.keys() & {"model", "setup"})
    answer = roles.one("answer")
    has_answer = bool(answer and (roles["expected"] or not answer.suggests.get("answer")))
    has_usage = any(
        map(roles.one, ("duration_s", "duration_ms", "cost_usd", "tokens_out", "reason"))
    )
    is_titled = bool(names.RESULTS.search(f"{os.path.basename(path)} {table.name}"))
    has_choices = any(
        re.fullmatch(r"choices|options|(option|choice)_?[a1]", one.key) for one in roles.free
    )
    if has_choices and not (has_system or has_answer or has_usage):
        return False
    if not table.is_listed or (table.size == 1 and not roles.is_card_named):
        # Settings name metrics too, but only results have means.
        figures = [
            one
            for one in measured
            if one.kind == "number" and not shapes.NO_TOTAL.search(names.key_of(one.name))
        ]
        strength = max((names.quality(one.name) for one in figures), default=0)
        return strength + is_titled >= 2
    has_task = any(one.suggests.get("card", 3) < 3 for one in roles["card"])
    has_fractions = any(_is_fractions(one) for one in measured)
    if strength:
        return strength == 2 or has_system or has_answer or has_usage or is_titled or has_task
    # No name is known, as where the headers are in another language.
    was_run = (has_system and roles.is_card_named) or (has_answer and bool(roles["prompt"]))
    return (was_run and not _looks_wide(roles)) or (
        is_titled and has_fractions and _has_sentences(table)
    )


def _is_fractions(column: Column) -> bool:
    numbers = set(column.each(cells.rough_number)) - {None}
    return bool(numbers) and 0 <= min(numbers) <= max(numbers) <= 1


def _has_sentences(table: Table) -> bool:
    return (
        sum(
            one.kind == "text" and len(one.counts) * 2 > table.size
            for one in table.columns.values()
        )
        > 1
    )


def _looks_wide(roles: Roles) -> bool:
    return not (roles["model"] or roles["setup"] or roles["answer"]) and len(roles["metrics"]) > 1


def _doubted(
    roles: Roles, holds: Holds, absent: dict[str, str], path: str, mapping: TableMapping
) -> tuple[Holds, dict[str, str], Question | None]:
    card, measured = roles.one("card"), _measured(roles)
    question = None
    if holds == Holds.PERHAPS:
        numbers = [
            one.name
            for one in measured
            if not is_total(one.name) and not re.search("rank|size|param|flops", one.key)
        ]
        listed = ",".join(numbers)
        answers = [
            Answer(f"`{name}` is the result", ("--column", f"score={name}"))
            for name in numbers[: 1 if len(numbers) > 3 else 3]
        ]
        if len(numbers) > 1:
            field, meaning = ("models", "systems") if card else ("cards", "tasks")
            wide = Answer(f"they are {meaning}", ("--column", f"{field}={listed}"))
            answers = [
                wide,
                Answer("they are metrics", ("--column", f"metrics={listed}")),
                *answers[:0],
            ]
        if numbers:
            question = Question(
                path,
                f"If this file holds results, what {'is' if len(numbers) == 1 else 'are'} {some(f'`{name}`' for name in numbers)}?",
                answers,
            )
    elif card and holds == Holds.CASES and not roles.is_card_named and _may_be_systems(card, roles):
        answers = [
            Answer(f"each is a {noun}", ("--column", f"{field}={card.name}"))
            for field, noun in (("card", "test case"), ("setup", "system"))
        ]
        question = Question(
            path, f"Are {some(card.counts)} test cases, or systems to compare?", answers
        )
    return holds, absent, question


def _may_be_systems(card: Column, roles: Roles) -> bool:
    """A few rows of means, each under a short name, could be either."""
    return (
        len(card.counts) == roles.table.size <= _FEW_ROWS
        and card.kind == "text"
        and not (roles["answer"] or roles["expected"] or roles["reason"] or holds_systems(card))
        and max(map(len, card.counts)) < 40
        and not all(re.fullmatch(r"\D{0,9}\d+", text) for text in card.counts)
        and not any(one.kind in ("verdict", "boolean") for one in _measured(roles))
        and not (roles["score"] and is_binary(roles["score"][0]))
    )
