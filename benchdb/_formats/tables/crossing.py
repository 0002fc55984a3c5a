"""Which columns are the card and the system, from how their values fall against each other.

A card comes again with each system, and a system's value meets most cards.
"""

import re
from collections import Counter
from itertools import groupby

from benchdb._formats.tables import names
from benchdb._formats.tables.nesting import ATTEMPTS
from benchdb._formats.tables.roles import Roles
from benchdb._formats.tables.table import Column, distinct, rows_of
from benchdb._formats.weights import without_weights

# Among the ranks of a card's names: after every id, and before `benchmark`.
_RANK_OF_A_QUESTION = 4
_RANK_OF_A_TASK = 2
_UUID = re.compile(r"[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}")
_FIRST_COLUMNS = 6
_FEWEST_CARDS_OF_A_GRID = 4
_FEWEST_SHARED_CARDS = 3
_FEWEST_ROUTED = 8


def give_card(roles: Roles) -> None:
    if "card" not in roles.settled and (card := _named_card(roles) or _unnamed_card(roles)):
        roles.give("card", card)
    # Among models' results these divide a benchmark. For one app they are tags.
    own = [one for one in roles.named("suite") if roles.has_models or one.is_file_wide]
    suites = [one for one in own if one.key == "suite" or not one.is_file_wide]
    roles.give_by_name("suite", suites)


def give_setups(roles: Roles) -> None:
    """A field that takes several values on one card, in one batch, is being compared."""
    for column in [one for one in roles.free if one.kind != "nested"]:
        is_weights = roles["model"] and not without_weights({column.key: 1})
        if is_weights and not any(one % 1 for one in column.numbers):
            roles.give("weights", column)
        elif column.suggests("setup") and not column.is_file_wide and _may_be_setup(column, roles):
            roles.give("setup", column)
    candidates = sorted(filter(_may_divide, roles.free), key=lambda one: not _is_setting(one))
    for column in candidates:
        if field := _divides_as(column, roles):
            roles.give(field, column)
    if _is_routed(roles):
        roles.give("tags", roles["model"].pop())
    for field in (one for one in ("model", "harness", "setup") if one not in roles.settled):
        for column in [one for one in roles[field] if _is_picked(one, roles)]:
            roles[field].remove(column)
            roles.give("tags", column)


def _is_picked(column: Column, roles: Roles) -> bool:
    """Whether it is a part of one app. Systems share their cases, or have like numbers of them."""
    lots = sorted(Counter(column.texts).values())
    is_once = roles.is_card_named and distinct(*roles["card"]) == roles.table.size >= _FEWEST_ROUTED
    is_mixed = is_once and lots[0] < lots[-1] and len([*groupby(column.texts)]) > len(lots)
    return is_mixed or (is_once and not roles.has_models and 2 * lots[0] < lots[-1])


def _is_routed(roles: Roles) -> bool:
    """Whether a setup picks a model for each card, so that no model has the others' cards."""
    if not (roles["setup"] and roles["card"] and roles["model"]) or "model" in roles.settled:
        return False
    evaluation = [*roles.of("setup", "batch", "suite", "variant"), *roles.days]
    runs = [*evaluation, *roles["card"], *(one for one in roles["date"] if one.is_outer)]
    is_one_a_card = distinct(*runs, *roles["model"]) == distinct(*runs) > distinct(*roles["card"])
    return is_one_a_card and distinct(*evaluation, *roles["model"]) > distinct(*evaluation)


def _named_card(roles: Roles) -> Column | None:
    ranks = {one: one.ranks["card"] for one in roles.named("card")}
    questions = [one for one in roles["prompt"] if not _is_instruction(one, roles)]
    ranks |= dict.fromkeys(questions, _RANK_OF_A_QUESTION)
    named = [one for one in sorted(ranks, key=ranks.__getitem__) if _is_filled(one, roles, 0.5)]
    if roles["prompt"] and not roles.has_models:
        named = [one for one in named if not _is_drawn_for_each_run(one, roles)]
    if len(named) > 1:
        named = _shared_by(_known_systems(roles), named) or named
    if not named:
        return None
    roles.is_card_named = True
    best, *others = named
    # A report cuts long questions short, and two may then read alike.
    if any(number > 1 and text.endswith(("...", "…")) for text, number in best.counts.items()):
        return next(iter(roles.named("row number")), best)
    for other in others:
        # `task` may name the benchmark that a question is from.
        is_finer = len(best.counts) < len(other.counts) == distinct(other, best)
        if is_finer and ranks[best] and not _differs_by_run(other, best, ranks[best], roles):
            best = other
    return best


def _is_instruction(prompt: Column, roles: Roles) -> bool:
    """One prompt for all rows is no case, where each row starts with a name of its own."""
    first = next(iter(roles.table))
    is_name = first in roles.free and first.kind == "text" and not first.holds_systems
    is_own = len(prompt.counts) == 1 < len(first.counts) == roles.table.size
    return is_name and is_own and distinct(*_known_systems(roles)) == 1


def _is_drawn_for_each_run(column: Column, roles: Roles) -> bool:
    """The next evaluation would then share no card with this one."""
    is_own = column.suggests("run id") and len(column.counts) == roles.table.size
    return is_own and all(map(_UUID.fullmatch, column.counts))


def _differs_by_run(column: Column, card: Column, rank: int, roles: Roles) -> bool:
    """Whether it is finer than the card only as a run's own id or a filled-in template is."""
    if column in roles["prompt"]:
        return rank < _RANK_OF_A_TASK or column.ranks.get("prompt") != 0 or bool(roles["repeat"])
    are_trials = bool(roles["repeat"]) or len(set(card.counts.values())) == 1 < len(card.counts)
    is_run_id = column.suggests("run id") and len(column.counts) == roles.table.size
    return is_run_id and (are_trials or roles.has_models)


def _unnamed_card(roles: Roles) -> Column | None:
    size = roles.table.size
    texts = [
        one
        for one in roles.free
        if (one.kind == "text" or one.key == "key" or one.key.endswith("_id"))
        and not one.suggests("effect", "reason", "setup", "release", "run id", "date")
        and (one.key.endswith("_id") or not one.suggests("setting"))
        and not one.holds_systems
        and _is_filled(one, roles, 0.9)
    ]
    # Records under keys are known by those, and attempts by the case that they stand in.
    around = [one for one in texts if one.is_outer]
    if around and (_are_attempts(roles) or distinct(*around) == size):
        return max(reversed(around), key=lambda one: len(one.counts))
    systems = _known_systems(roles) + roles["repeat"] + [c for c in roles.free if c.holds_systems]
    if (number := distinct(*systems)) == size > 1:
        return None
    # What follows the system describes it.
    texts = [one for one in texts if not 1 < number == distinct(one, *systems)]
    # An expected answer is as good as a name where no two cases of a system share one.
    texts += (one for one in roles["expected"] if systems and distinct(one, *systems) == size)
    shared = _coarsest(_shared_by(systems, texts), systems)
    shared = shared or _crossed(texts[:_FIRST_COLUMNS], size)
    most = max((len(one.counts) for one in shared or texts), default=0)
    # People put the card before what was made of it.
    best = next((one for one in shared or texts if len(one.counts) >= 0.8 * most), None)
    numbers = [one for one in roles.named("row number") if one.kind == "number"]
    if best and not shared and _follows_expected(best, roles):
        return next(iter(numbers), None if "\n" in "".join(best.counts) else best)
    is_coarse = best and not shared and distinct(best, *systems) < 0.9 * size
    if best is None or (is_coarse and (numbers or best.suggests("tag"))):
        return next(iter(numbers), None)
    return best


def _follows_expected(column: Column, roles: Roles) -> bool:
    """Prose in that place is what the system wrote, and the next evaluation will have other."""
    order = list(roles.table)
    is_prose = not (column.is_label or column.is_outer)
    return is_prose and any(order.index(one) < order.index(column) for one in roles["expected"])


def _are_attempts(roles: Roles) -> bool:
    return ATTEMPTS.fullmatch(names.key_of(roles.table.name)) is not None


def _known_systems(roles: Roles) -> list[Column]:
    return [*roles["model"], *roles["setup"], *roles.named("setup")]


def _shared_by(systems: list[Column], columns: list[Column]) -> list[Column]:
    return [one for one in columns if systems and distinct(one, *systems) > len(one.counts)]


def _coarsest(columns: list[Column], systems: list[Column]) -> list[Column]:
    """Systems may agree on an answer. A card tells as many rows apart, with fewer values."""
    parts = {one: distinct(one, *systems) for one in columns}
    kept = {one: [c for c in columns if parts[c] >= 0.9 * parts[one]] for one in columns}
    return [c for c in columns if min(len(one.counts) for one in kept[c]) >= 0.8 * len(c.counts)]


def _crossed(columns: list[Column], size: int) -> list[Column]:
    """Of two columns that make a full grid, the one with more values, or the later one."""
    return [
        one
        for one in reversed(columns)
        for other in columns
        if 1 < len(other.counts) <= len(one.counts)
        and not other.suggests("tag")
        and len(one.counts) * len(other.counts) == size == distinct(one, other)
    ]


def _is_filled(column: Column, roles: Roles, share: float) -> bool:
    is_own = not column.is_file_wide and column.kind != "nested"
    return is_own and column.counts.total() > share * roles.table.size


def _is_setting(column: Column) -> bool:
    return column.suggests("setting", "release")


def _may_be_setup(column: Column, roles: Roles) -> bool:
    """`--column variant=` has always said that such rows are repeats."""
    are_metrics = column.is_outer and all(map(names.quality, column.counts))
    is_open = "setup" not in roles.settled and roles.declared.get("variant") != []
    return is_open and column.is_label and not are_metrics


def _may_divide(column: Column) -> bool:
    if column.kind == "nested" or column.key in ("tag", "tags"):
        return False
    is_name = (column.kind == "text" or column.suggests("card")) and not column.suggests("effect")
    is_knob = column.kind in ("number", "boolean") and not column.quality
    is_knob = is_knob and not column.suggests("usage", "row number")
    return (is_name or is_knob or _is_setting(column)) and len(column.counts) > 1


def _divides_as(column: Column, roles: Roles) -> str | None:
    """The field that this column is, if it tells apart rows that would be taken for repeats."""
    key = roles.of("card", "model", "weights", "harness", "variant", "setup", "suite", "batch")
    # Totals with their own times are evaluations of their own, between which a version may change.
    key += roles["date"] if column.suggests("release") and not roles["card"] else roles.days
    groups, parts = distinct(*key), distinct(*key, column)
    if parts == groups:
        return None
    size, values = roles.table.size, len(column.counts)
    is_mark = column.kind in ("number", "boolean")
    if is_mark and not (_is_setting(column) or column.suggests("card", "run id")):
        # A number or a flag is set, and not measured, only where each card has each value.
        rows = Counter(rows_of(*key))
        repeated = groups - list(rows.values()).count(1)
        is_full = parts - groups + repeated >= 0.9 * values * repeated
        is_grid = is_full and repeated >= max(_FEWEST_CARDS_OF_A_GRID, groups / 2)
        is_grid = is_grid and _evenness(column, key) >= 0.9
        return _grid_field(column, key, roles) if is_grid else None
    if roles["card"] or roles.is_card_named:
        # An answer differs from repeat to repeat too, but no answer meets most cards.
        is_even = min(column.counts.values()) * 2 * values > size
        is_crossed = is_even and parts >= max(1.5, 0.7 * values) * groups
        # A system that ran on a few cards alone is not pooled with one that ran on most.
        is_shared = min(parts - groups, parts / values) >= _FEWEST_SHARED_CARDS
        is_shared = is_shared and max(column.counts.values()) >= 0.7 * groups
        is_crossed = is_crossed or (is_shared and _evenness(column, key) == 1)
        # Blocks of records that have the same cards were set apart by whoever wrote the file.
        is_crossed = is_crossed or (column.is_outer and parts >= 1.5 * groups)
        is_within_attempt = _are_attempts(roles) and not column.is_outer
        are_numbered = roles["repeat"] and distinct(*key, *roles["repeat"]) == size
        if (is_within_attempt or are_numbered) and not column.holds_systems:
            is_crossed = False
        if column.suggests("run id"):
            return "batch" if is_crossed and values < size and not roles.has("batch") else None
        if _restarts_ids(column, key, parts, is_crossed, roles):
            if not _are_the_same_cases(column, roles):
                return None if "card" in roles.settled else "card"
            is_crossed = True
    else:
        is_crossed = column.holds_systems
    return "setup" if (is_crossed or _is_setting(column)) and _may_be_setup(column, roles) else None


def _evenness(column: Column, key: list[Column]) -> float:
    """1 where cards meet its values equally often, as they do settings and not their results."""
    meetings = Counter(rows_of(*key, column))
    return max(Counter(meetings.values()).values()) / len(meetings)


def _grid_field(column: Column, key: list[Column], roles: Roles) -> str | None:
    if _has_other_questions(key, distinct(*key, column), roles):
        return None if "card" in roles.settled else "card"
    if not _may_be_setup(column, roles):
        return None
    if column.kind == "boolean" or not column.is_consecutive or roles["repeat"]:
        return "setup"
    is_open = "repeat" not in roles.settled and not names.is_not_measured(column.name)
    return "setup or repeat" if is_open else None


def _restarts_ids(
    column: Column, key: list[Column], parts: int, is_crossed: bool, roles: Roles
) -> bool:
    """Ids often start again in each subject or split."""
    if _is_setting(column) or column.holds_systems:
        return False
    is_kind = is_crossed and column.key.endswith(("type", "kind", "level", "tier", "group"))
    is_named = column.suggests("card") or (column.suggests("tag") and not is_kind)
    return is_named or (is_crossed and _has_other_questions(key, parts, roles))


def _are_the_same_cases(column: Column, roles: Roles) -> bool:
    """Whether each id keeps its question and its expected answer under every value."""
    cards = distinct(*roles["card"])
    texts = [one for one in roles.of("prompt", "expected") if one not in roles["card"]]
    are_kept = distinct(*roles["card"], *texts) == cards
    is_shared = distinct(*roles["card"], column) >= 1.5 * cards
    return are_kept and is_shared and distinct(*texts) >= _FEWEST_SHARED_CARDS


def _has_other_questions(key: list[Column], parts: int, roles: Roles) -> bool:
    questions = [one for one in roles["prompt"] if one.ranks.get("prompt") == 0]
    return bool(questions) and distinct(*key, *questions) >= parts
