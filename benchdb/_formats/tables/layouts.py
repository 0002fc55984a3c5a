"""Which of a file's tables holds the results, and whether as cases or as totals."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from benchdb._core.errors import InputError
from benchdb._core.questions import Answer, Question
from benchdb._core.wording import some
from benchdb._formats.tables import crossing, names, shapes
from benchdb._formats.tables.declared import declared_columns, is_total
from benchdb._formats.tables.mapping import TableMapping
from benchdb._formats.tables.nesting import EXTRACT
from benchdb._formats.tables.roles import USAGE, Roles, give_plain_fields, give_the_rest
from benchdb._formats.tables.summary_rows import without_summary_rows
from benchdb._formats.tables.table import Column, Table, distinct

# The column that the names of other columns become.
_HEADER = "the header"
_FEW_ROWS = 12
_HIGHEST_MARK = 10
_RESULT_FIELDS = ("score", "metrics", "criteria", "cards", "models")
_TRAINING = re.compile(r"(^|_)(epoch|step|iter|iteration|lr|learning_rate|grad_norm)$")
_NUMBERED = re.compile(r"(?!(top|k|chunk|size)\W?_?\d)\D{1,9}\d+")
_CHOICES = re.compile(r"choices|options|(option|choice)_?[a1]")
_COUNT_OR_SETUP = (("repeat", "it counts repeats"), ("setup", "it is compared"))
# Columns that only benchdb's own exports have.
_EXPORTED = frozenset({"ci_low", "card_hash", "card_version_id", "stack_hash"})


class Holds(IntEnum):
    """What a table holds, the most useful last."""

    NOTHING = 0
    # Numbers that a person must vouch for.
    PERHAPS = 1
    # A few rows of means, which may be of categories, of cases or of systems.
    MEANS = 2
    TOTALS = 3
    TOTALS_BY_SYSTEM = 4
    CASES = 5


@dataclass(frozen=True, slots=True)
class Layout:
    roles: Roles
    holds: Holds
    # Names in the mapping that are no column here, each with its field.
    absent: Mapping[str, str]

    @property
    def is_totals(self) -> bool:
        return self.holds in (Holds.TOTALS, Holds.TOTALS_BY_SYSTEM)

    def question(self, path: str) -> Question | None:
        card = self.roles.one("card")
        if self.holds == Holds.PERHAPS:
            return _which_is_the_result(self.roles, path)
        for column in self.roles["setup or repeat"]:
            answers = [_as(field, column.name, meaning) for field, meaning in _COUNT_OR_SETUP]
            return Question(path, f"Each case has every `{column.name}`. What is that?", answers)
        # With no card, the first column that varies is the one that tells the rows apart.
        varied = (one for one in self.roles.table if len(one.counts) > 1)
        systems = self.roles.of("model", "setup", "harness")
        card = card or next((one for one in varied if one not in systems), None)
        if self.holds != Holds.MEANS or card is None or card.quality:
            return None
        if card.suggests("tag"):
            if systems or all(len(one.counts) == 1 for one in _sizes(self.roles)):
                return None
            question = f"Each `{card.name}` has its own number of cases. Do they weigh the same?"
            return Question(path, question, [_as("card", card.name, "each is a card")])
        setups = ",".join(one.name for one in (*self.roles["setup"], card))
        case = _as("card", card.name, "each is a test case")
        question = f"Are {some(card.counts)} test cases, or systems to compare?"
        return Question(path, question, [case, _as("setup", setups, "each is a system")])


def _as(field: str, columns: str, meaning: str) -> Answer:
    return Answer(meaning, ("--column", f"{field}={columns}"))


def choose_layout(
    tables: list[Table], mapping: TableMapping, given: Mapping[str, str], path: str
) -> Layout | None:
    if not tables or any(map(_is_own_export, tables)):
        return None
    if wanted := given.get("table"):
        known = some(f"`{table.name}`" for table in tables if table.name)
        tables = [table for table in tables if names.key_of(table.name) == names.key_of(wanted)]
        if not tables:
            raise InputError(path, f"has no table `{wanted}`. Give `--set table=` one of: {known}.")
    layouts = [_lay_out(table, mapping, given, path) for table in tables]
    best = max(layouts, key=_merit)
    table = best.roles.table
    inherited = {one.name for one in table if one.is_outer and not one.is_file_wide}
    held = {"", table.name, *(one.name.partition(".")[0] for one in best.roles.measured)}
    for other in layouts if best.holds == Holds.CASES else ():
        rest = other.roles.table
        # A report's other tables are not around its cases, as an object's other keys are.
        if other.is_totals and rest.is_section:
            stated = [(one.name, cell) for one in other.roles.measured for cell in one.cells]
            table.totals = table.totals + stated
        is_apart = rest.name not in held and inherited.isdisjoint(rest.columns)
        if other.holds == Holds.CASES and is_apart and not EXTRACT.search(rest.name):
            table.notes.append(f"`{rest.name}` is not read. To read it: --set 'table={rest.name}'")
    return best


def _merit(layout: Layout) -> tuple[int, ...]:
    roles = layout.roles
    is_sure = bool(roles["score"]) or _strength(roles.measured) == 2
    # Cases with nothing but their times say less than totals of quality.
    is_graded = layout.holds > Holds.PERHAPS and (is_sure or _strength(roles.measured) > 0)
    # A row that counts its samples sums up another table, and the checks of a set-up are all ok.
    are_ok = (names.main_rank(c.name) == names.SUCCESS and c.numbers == {1} for c in roles.measured)
    is_aside = bool(roles["samples"]) or all(are_ok)
    # A list of the failures is no sample of the cases.
    holds = min(layout.holds, Holds.MEANS) if EXTRACT.search(roles.table.name) else layout.holds
    # Objects side by side in a record are never pooled. Left as its columns, each has its own mean.
    if roles.table.beside in {one.name for one in roles.free}:
        holds = min(holds, Holds.PERHAPS)
    # An extract has fewer cards, though it may have more rows.
    sizes = (distinct(*roles["card"]) if roles["card"] else roles.table.size, roles.table.size)
    return -len(layout.absent), is_graded, holds, not is_aside, is_sure, *sizes


def _strength(measured: list[Column]) -> int:
    return max((2 if one.kind == "verdict" else one.quality for one in measured), default=0)


def _is_own_export(table: Table) -> bool:
    """Its runs are those of other files, and would count twice."""
    columns = {name.rpartition(".")[2] for name in table.columns}
    is_view = columns >= {"suite", "variant", "harness"} or columns >= {"run", "metric", "value"}
    if "baseline_of" in columns or (is_view and set(map(names.main_rank, columns)) == {None}):
        return True
    return not columns.isdisjoint(("suite", "run")) and not columns.isdisjoint(_EXPORTED)


def _lay_out(table: Table, mapping: TableMapping, given: Mapping[str, str], path: str) -> Layout:
    declared, absent = declared_columns(table, mapping)
    table = without_summary_rows(table, [*declared.get("card", ()), *declared.get("model", ())])
    is_vouched = any(map(declared.get, _RESULT_FIELDS))
    if wide := next((field for field in ("cards", "models") if declared.get(field)), None):
        groups = {name: {"score": name} for name in declared.pop(wide)}
        table = shapes.melted(table, groups, _HEADER)
        # The other numbers of a row describe it, and were measured on none of these runs.
        declared = {"metrics": [], **declared, wide[:-1]: [_HEADER], "score": ["score"]}
    elif not is_vouched:
        turned = shapes.with_metrics_as_columns(shapes.with_trials_as_rows(table))
        if all(name in turned.columns for held in declared.values() for name in held):
            table = turned
        if "setup" not in declared and (groups := shapes.systems_in_names(table)):
            field = "card" if shapes.are_cards(groups, table) else "setup"
            table = shapes.melted(table, groups, _HEADER)
            declared = {k: [c for c in held if c in table.columns] for k, held in declared.items()}
            declared[field] = [_HEADER]
    roles = Roles(table, declared, given)
    give_plain_fields(roles)
    crossing.give_card(roles)
    crossing.give_setups(roles)
    give_the_rest(roles)
    if not (roles.measured and table.size):
        return Layout(roles, Holds.NOTHING, absent)
    holds = _grain(roles)
    if not is_vouched and not _is_evaluation(roles, holds, path):
        is_keyed = roles["card"] or roles["model"]
        is_possible = is_keyed and table.is_listed and not _is_log(roles)
        holds = Holds.PERHAPS if is_possible else Holds.NOTHING
    elif holds in (Holds.TOTALS, Holds.TOTALS_BY_SYSTEM) and not is_vouched:
        unknown = (c for c in roles["metrics"] if not (c.quality or c.suggests("usage")))
        counts = [c for c in unknown if table.size == 1 and _is_a_count(c) and c.numbers - {0, 1}]
        roles["metrics"][:] = [c for c in roles["metrics"] if _is_overall(c) and c not in counts]
    return Layout(roles, holds, absent)


def _grain(roles: Roles) -> Holds:
    """What one row is, if the table holds results at all."""
    table, card = roles.table, roles.one("card")
    # One object that names no question is a summary, whatever else it names.
    if "card" in roles.settled or (roles.is_card_named and (table.is_listed or roles["prompt"])):
        return Holds.CASES
    is_slice = names.BREAKDOWN.search(names.key_of(table.name)) is not None
    if table.size == 1 or not table.is_listed:
        totals = Holds.TOTALS if table.size == 1 else Holds.TOTALS_BY_SYSTEM
        return Holds.MEANS if is_slice else totals
    has_verdicts = any(c.is_graded and c.kind in ("verdict", "boolean") for c in roles.measured)
    has_means = any(one.suggests("mean") and one.kind == "number" for one in roles.measured)
    # A mean beside the number of its cases is no single case's.
    are_counted = has_means and bool(_sizes(roles))
    if card is None:
        systems = roles.of("model", "setup", "harness")
        apart = [*systems, *roles.of("date", "batch", "stack", "repeat")]
        if distinct(*apart) == table.size and (has_means or (systems and not has_verdicts)):
            return Holds.TOTALS_BY_SYSTEM
        return Holds.MEANS if are_counted or (has_means and roles["tags"]) else Holds.CASES
    if has_verdicts or roles.of("answer", "expected", "reason"):
        return Holds.CASES
    if card.suggests("tag") or (is_slice and has_means):
        return Holds.MEANS
    is_numbered = card.is_consecutive or all(map(_NUMBERED.fullmatch, card.counts))
    has_system = any(map(names.names_a_system, card.counts))
    are_sentences = any(text.endswith(("?", "？", ".")) for text in card.counts)
    are_names = not are_sentences and (has_system or max(map(len, card.counts)) < 60)
    if are_counted and not is_numbered:
        return Holds.MEANS
    is_few = table.size <= _FEW_ROWS or (has_means and has_system)
    is_few = is_few and are_names and len(card.counts) == table.size
    is_pass_or_fail = not has_means and any(one.is_binary for one in roles["score"])
    return Holds.MEANS if is_few and not (is_numbered or is_pass_or_fail) else Holds.CASES


def _sizes(roles: Roles) -> list[Column]:
    counts = (one for one in roles.table if one.suggests("size"))
    return [one for one in counts if max(one.numbers, default=0) > 1 and not one.is_outer]


def _is_overall(column: Column) -> bool:
    above = names.key_of(column.name.rpartition(".")[0])
    return not (names.BREAKDOWN.search(above) or names.LIMITS.search(above))


def _is_a_count(column: Column) -> bool:
    """A whole number under a vague or a counting name, as `questions_tested` is in a summary."""
    is_vague = column.quality < 2 and names.main_rank(column.name) is None
    is_whole = all(map(str.isdecimal, column.counts))
    return is_whole and (is_vague or names.CONDUCT.search(column.key) is not None)


def _is_log(roles: Roles) -> bool:
    steps = [one for one in roles.table if _TRAINING.search(one.key)]
    # Keras numbers no epoch.
    if not roles.of("card", "model", "setup"):
        steps += (one for one in roles.measured if one.key in ("val_loss", "train_loss"))
    return not roles.is_card_named and any(len(one.counts) > 1 for one in steps)


def _is_evaluation(roles: Roles, holds: Holds, path: str) -> bool:
    """A data set or a configuration has numbers and flags too, but nothing in it was run."""
    table, measured = roles.table, roles.measured
    if _is_log(roles) or names.LIMITS.search(names.key_of(table.name)):
        return False
    is_inner = table.name and not names.is_wrapper(table.name) and not roles.named("size")
    if is_inner and table.size == 1 and not (table.is_section or _is_of_a_run(roles)):
        return False
    is_titled = bool(names.RESULTS.search(f"{os.path.basename(path)} {table.name}"))
    if holds != Holds.CASES and (table.size == 1 or not table.is_listed):
        # Settings name metrics too, but only results have means. Zeros are an empty run's.
        figures = [one for one in measured if one.kind == "number" and _is_overall(one)]
        figures = [one for one in figures if not _is_a_count(one)]
        is_named = is_titled or bool(roles["model"] and table.is_listed)
        # The `score` of one inner object is as often an optimiser's or a search's.
        inner = {c for c in figures if c.name[-6:] == ".score" and names.main_rank(c.name) is None}
        if not any(one.quality for one in figures if one not in inner):
            figures = [one for one in figures if roles.named("size") or roles["model"]]
        return _strength(figures) + is_named >= 2 and any(any(one.numbers) for one in figures)
    has_system = roles.has("model") or roles.has("setup")
    has_answer = any(roles["expected"] or one.ranks.get("answer") != 1 for one in roles["answer"])
    has_usage = bool(roles.of(*USAGE, "reason")) or any(one.suggests("usage") for one in measured)
    was_run = has_system or has_answer or has_usage
    if not was_run and any(_CHOICES.fullmatch(one.key) for one in roles.free):
        return False
    if not roles.has_models and _has_only_a_status(roles):
        return False
    has_task = any(one.ranks.get("card", 3) < 3 for one in roles["card"])
    if (strength := _strength(measured)) == 2:
        return True
    if strength:
        # A data set has fields such as `is_valid` too, and lies among the results.
        first, *more = (one for one in measured if one.quality)
        is_mark = bool(more) or len(first.counts) > 1 or names.main_rank(first.name) is not None
        return was_run or (is_mark and (is_titled or has_task))
    # No name is known, as where the headers are in another language.
    measured = [one for one in measured if len(one.counts) > 1 and not one.suggests("usage")]
    measured = [one for one in measured if not names.CONDUCT.search(one.key)]
    has_shares = any(c.numbers and all(0 <= n <= 1 for n in c.numbers - {-1}) for c in measured)
    if not (has_shares or any(map(_holds_marks, measured))):
        return False
    prose = [one for one in table if one.kind == "text" and len(one.counts) * 2 > table.size]
    is_of_cases = roles.is_card_named and (has_system or has_answer or (has_usage and is_titled))
    return is_of_cases or (is_titled and has_shares and len(prose) > 1)


def _is_of_a_run(roles: Roles) -> bool:
    has_text = any(not one.is_outer for one in roles.of("prompt", "answer", "model"))
    is_titled = names.RESULTS.search(roles.table.name) is not None
    return has_text or is_titled or _strength(roles.measured) == 2


def _holds_marks(column: Column) -> bool:
    """As of 1 to 5, or of 0 to 10. A number within an object is as often the case's own data."""
    is_plain = "." not in names.unwrapped(column.name)
    is_spread = len(column.numbers) > 2 or column.kind != "number"
    return is_plain and is_spread and all(0 <= one <= _HIGHEST_MARK for one in column.numbers)


def _has_only_a_status(roles: Roles) -> bool:
    """Whether nothing judges the runs but a word such as `ok`, which only crashes lack."""
    graded = [one for one in roles.measured if one.is_graded]
    return bool(graded) and all(
        one.kind == "verdict"
        and not any(text.lower().startswith(("pass", "correct")) for text in one.counts)
        and names.main_rank(one.name) == names.SUCCESS
        and roles.only_says_it_ran(one)
        for one in graded
    )


def _which_is_the_result(roles: Roles, path: str) -> Question | None:
    numbers = [one for one in roles.measured if not (is_total(one.name) or one.suggests("usage"))]
    numbers = [one for one in numbers if "rank" not in one.key.split("_")]
    numbers = roles["score"] if _has_only_a_status(roles) else numbers
    listed = ",".join(one.name for one in numbers)
    if len(numbers) < 2:
        answers = [_as("score", listed, "it is the result")]
        return Question(path, f"Is `{listed}` a result?", answers) if numbers else None
    answers = [_as("metrics", listed, "they are metrics")]
    # Scores of several systems or tasks are on one scale.
    if len({max(one.numbers, default=0) <= 1 for one in numbers}) == 1:
        field, noun = ("models", "systems") if roles["card"] else ("cards", "tasks")
        answers.insert(0, _as(field, listed, f"they are {noun}"))
        for rows in () if roles.is_card_named else roles["card"]:
            flags = ("--column", f"cards={listed}", "--column", f"model={rows.name}")
            answers.insert(0, Answer(f"they are tasks, and `{rows.name}` the system", flags))
    quoted = some(f"`{one.name}`" for one in numbers)
    return Question(path, f"If this file holds results, what are {quoted}?", answers)
