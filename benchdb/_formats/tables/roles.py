"""Gives each column a role: as the mapping says, else by its values, its place and its name."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice

from benchdb._core.metric_names import sense_of
from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table, distinct
from benchdb._formats.variants import settings_among

USAGE = ("cost_usd", "duration_ms", "duration_s", "tokens_in", "tokens_cached", "tokens_out")
_NUMBERS = (*USAGE, "turns", "samples", "standard_error", "max_score")
_TEXTS = ("expected", "answer", "prompt", "contexts", "transcript", "notes")
# What is said once for a whole file can be these alone.
_FILE_WIDE = frozenset({"model", "date", "judge", "hardware", "harness", "suite"})
_COUNT = re.compile(r"(n_|num_|total_|tests_)?(points|passed|correct|solved|resolved|succe\w+)")
_MAXIMUM = re.compile(r"max(imum)?|possible|total_(points|marks)")
# A bare `latency` of 1523 may well be in milliseconds, so it stays a metric in its own unit.
_LONGEST_BARE_SECONDS = 300
_MOST_VERDICT_WORDS = 6
_DEEPEST_METRIC = 3
# More rows than this that count up from 0 or 1 are numbered, and not marked.
_MOST_MARKS = 6


class Roles:
    """The columns of each field. Given are the fields that have one value for the whole file."""

    def __init__(self, table: Table, declared: dict[str, list[str]], given: Collection[str]):
        self.table, self.declared = table, declared
        self.settled = {*declared, *given}
        self._of = {field: [table.columns[one] for one in held] for field, held in declared.items()}
        self._of["metrics"] = [*self["metrics"], *self._of.pop("criteria", ())]
        taken = {name for held in declared.values() for name in held}
        self.free = [one for name, one in table.columns.items() if name not in taken]
        # Whether a mapping or the column's own name says what the card is.
        self.is_card_named = "card" in self.settled

    def __getitem__(self, field: str) -> list[Column]:
        return self._of.get(field, [])

    def has(self, field: str) -> bool:
        """Whether a column, the mapping or the path has settled it."""
        return bool(self[field]) or field in self.settled

    def one(self, field: str) -> Column | None:
        return next(iter(self[field]), None)

    def of(self, *fields: str) -> list[Column]:
        return [column for field in fields for column in self[field]]

    @property
    def measured(self) -> list[Column]:
        """The main one first."""
        return self.of("score", "metrics")

    @property
    def has_models(self) -> bool:
        return "model" in self.declared or any(not one.is_outer for one in self["model"])

    @cached_property
    def days(self) -> list[Column]:
        """Rows of one day are one batch."""
        return [Column("day", one.each(_day)) for one in self["date"]]

    def give(self, field: str, column: Column) -> None:
        self._of.setdefault(field, []).append(column)
        if column in self.free:
            self.free.remove(column)

    def give_by_name(self, field: str, candidates: Iterable[Column]) -> None:
        named = [one for one in candidates if field in _FILE_WIDE or not one.is_file_wide]
        if named and not self.has(field):
            best = min(named, key=lambda c: (c.is_outer, c.ranks[field], c.kind == "empty"))
            self.give(field, best)

    def only_says_it_ran(self, column: Column) -> bool:
        has_run = column.each(lambda cell: bool(cells.rough_number(cell)))
        return any(has_run == errors.each(cells.is_blank) for errors in self["error"])

    def named(self, field: str) -> list[Column]:
        return [one for one in self.free if field in one.ranks]


def give_plain_fields(roles: Roles) -> None:
    """Those that a name suggests, and that the values fit."""
    named = roles.named
    roles.give_by_name("model", (one for one in named("model") if one.kind in ("text", "number")))
    roles.give_by_name("date", filter(_holds_dates, named("date")))
    roles.give_by_name("repeat", filter(_holds_ordinals, named("repeat")))
    for field in _NUMBERS:
        roles.give_by_name(field, [one for one in named(field) if _holds_amounts(one, field)])
    roles.give_by_name("error", (one for one in named("error") if one.kind != "number"))
    # Beside a prediction, `answer` is the right one.
    answers = {one.ranks["answer"]: one for one in named("answer")}
    if len(answers) > 1 and not named("expected") and "expected" not in roles.settled:
        roles.give("expected", answers[max(answers)])
    for field in _TEXTS:
        roles.give_by_name(field, (one for one in named(field) if not _is_mark(one, roles)))
    roles.give_by_name("status", named("status"))
    # It may be the verdict as well.
    roles.free += [c for c in roles["status"] if c.is_measurable and "status" not in roles.declared]
    for field in ("outcome", "judge"):
        roles.give_by_name(field, (one for one in named(field) if not one.is_measurable))
    for field in ("card_version", "harness", "batch", "cluster", "hardware"):
        roles.give_by_name(field, named(field))
    # Among models' results a variant changes the task. For one app it is a setup.
    roles.give_by_name("variant", named("variant") if roles.has_models else ())
    roles.give_by_name("prompt", (one for one in roles["card"] if one.suggests("prompt")))


def give_the_rest(roles: Roles) -> None:
    """The metrics, once cards and systems are known, and then what describes a run."""
    measured = [one for one in roles.free if _is_measured(one, roles)]
    if not roles.measured and not any(one.is_graded for one in measured):
        measured += [one for one in roles.free if _holds_unknown_verdicts(one)][:1]
    if "metrics" in roles.settled:
        measured = []
    if "score" not in roles.settled and (main := _main([*roles["metrics"], *measured], roles)):
        roles.give("score", main)
        if main in roles["metrics"]:
            roles["metrics"].remove(main)
    if (
        not roles.has("max_score")
        and roles["score"]
        and (size := _size_of(roles["score"][0], roles))
    ):
        roles.give("max_score", size)
    for column in measured:
        holder, _, last = column.name.rpartition(".")
        is_sum_of_marks = last == "total" and holder.endswith("_score")
        if column in roles.free and (is_sum_of_marks or not names.suggests(last, "size")):
            roles.give("metrics", column)
    for column in [one for one in roles.free if one.kind != "empty"]:
        is_own = not column.is_file_wide
        if is_own and column.suggests("reason") and column.kind == "text":
            field = "reason"
        elif is_own and column.suggests("tag") and not _is_prose(column):
            field = "tags"
        elif column.suggests("release", "setting", "setup") and _follows_batch(column, roles):
            field = "stack"
        elif column.suggests("run id") and len(column.counts) * 2 >= roles.table.size > 1:
            field = "own_id"
        else:
            continue
        if field not in roles.settled:
            roles.give(field, column)


def _is_measured(column: Column, roles: Roles) -> bool:
    if column.kind == "empty":
        # A judge that failed on every row leaves the metric missing, and not unknown.
        is_score = column.quality == 2 or names.main_rank(column.name) == names.SCORE
        return is_score and not column.is_outer and not column.suggests("effect")
    if not column.is_measurable or column.suggests("tag"):
        return False
    if names.is_given(column.name, is_flag=column.kind != "number"):
        # An index with decimals is a composite score, and no position.
        return "index" in column.key and not all(one.is_integer() for one in column.numbers)
    # A verdict that is written only beside an error judges nothing else.
    for errors in roles["error"] if column.counts.total() * 2 < roles.table.size else ():
        if all(error or not own for own, error in zip(column.texts, errors.texts, strict=True)):
            return False
    # An object whose keys differ from record to record holds data, and a very deep one a trace.
    depth = names.unwrapped(column.name).count(".")
    if depth > _DEEPEST_METRIC or (depth and column.counts.total() * 4 < roles.table.size):
        return False
    if column.key == "status":
        # Beside a score, `ok` and `failed` only say whether the call returned.
        others = (one for one in roles.free if one is not column)
        has_score = roles["score"] or any(one.quality and one.is_measurable for one in others)
        words = ("pass", "✅", "❌") if has_score else ("pass", "fail", "✅", "❌")
        return any(one.startswith(words) or one == "fail" for one in map(str.lower, column.counts))
    if column.quality:
        return True
    if column.kind == "verdict":
        return all(cells.kind(text) != "text" for text in column.counts)
    is_sum = roles["tokens_in"] and column.key in ("total_tokens", "tokens_total")
    if is_sum or names.fields_of(column.name) - {*_NUMBERS, "judge", "error", "reason"}:
        return False
    if len(column.counts) == roles.table.size > _MOST_MARKS and column.is_consecutive:
        return False
    # What every system and repeat shares describes the card.
    cards = distinct(*roles["card"])
    is_repeated = 1 < cards <= roles.table.size / 2 and len(column.counts) > 1
    return not (is_repeated and distinct(*roles["card"], column) == cards)


def _main(measured: list[Column], roles: Roles) -> Column | None:
    """The file's own verdict, else its total, else the one column that speaks of quality."""
    graded = [one for one in measured if one.is_graded and not names.CONDUCT.search(one.key)]
    ranked: dict[int, list[Column]] = {}
    for column in measured:
        rank = names.main_rank(column.name)
        if rank in (names.VERDICT, names.SUCCESS) and not column.is_binary:
            # It counts passes, which says little without their total.
            rank = names.SCORE + 1 if _size_of(column, roles) or len(measured) == 1 else None
        elif rank == names.SUCCESS and len(graded) > 1:
            # One that is never false says that the call returned. In a table of models it stays
            # the score, since stored run ids rest on that.
            has_score = any("score" in one.name.lower() and len(one.numbers) > 2 for one in graded)
            is_idle = has_score and not roles.has_models and column.numbers == {1}
            rank = None if is_idle or roles.only_says_it_ran(column) else rank
        if rank is not None:
            ranked.setdefault(rank, []).append(column)
    best = ranked[min(ranked)] if ranked else graded
    if len(best) != 1 or f"{best[0].name} (2)" in roles.table.columns:
        return None
    # Marks on one scale are a rubric's rows, though only one of their names is known.
    tops = [max(c.numbers, default=0) for c in measured if c is not best[0] and not c.ranks]
    has_peers = best[0].kind == "number" and 1 < max(best[0].numbers, default=0) in tops
    # A main metric is taken to point up, unless its name says otherwise.
    sense = sense_of(best[0].name)
    is_known = (best[0].quality == 2 or best[0].kind == "verdict") and not sense.is_two_way
    return best[0] if ranked or (is_known and not has_peers) else None


def _size_of(score: Column, roles: Roles) -> Column | None:
    """25 beside a total of 30 is not 25%."""
    if score.kind != "number" or re.search("[/%]", "".join(score.counts)):
        return None
    for column in (one for one in roles.named("size") if one.is_measurable):
        is_maximum = _MAXIMUM.fullmatch(column.key)
        if not (is_maximum or _COUNT.fullmatch(score.key)):
            continue
        pairs = zip(score.each(cells.rough_number), column.each(cells.rough_number), strict=True)
        known = [(part, whole) for part, whole in pairs if part is not None and whole]
        if known and all(a <= b and (is_maximum or a.is_integer()) for a, b in known):
            return column
    return None


def _follows_batch(column: Column, roles: Roles) -> bool:
    batches = roles.of("batch", "date", "model", "setup")
    is_one = len(column.counts) == 1
    # A path or an address differs between machines, and is no version.
    is_version = column.is_label and settings_among({column.key: next(iter(column.counts))})
    return bool(is_version) and (is_one or distinct(*batches, column) == distinct(*batches))


def _holds_unknown_verdicts(column: Column) -> bool:
    """Such as a `verdict` of `approved` or `rejected`, whose worth must be asked."""
    is_named = names.main_rank(column.name) in (names.VERDICT, names.SCORE)
    words = list(islice(column.counts, _MOST_VERDICT_WORDS))
    has_both = {cells.rough_number(one) for one in words if cells.kind(one) == "verdict"} == {0, 1}
    return (
        (is_named or (has_both and column.key != "status"))
        and column.kind in ("text", "verdict")
        and not column.is_outer
        and len(column.counts) <= _MOST_VERDICT_WORDS
        and all(text.count(" ") < 2 for text in column.counts)
    )


def _is_prose(column: Column) -> bool:
    """As an email's `subject` is."""
    counts = column.counts
    return column.kind == "text" and all(one.count(" ") > 1 == counts[one] for one in counts)


def _is_mark(column: Column, roles: Roles) -> bool:
    """As `scores.answer` is, a number of `contexts`, and an `output` of PASS with none expected."""
    if column.kind == "verdict" and not (roles["expected"] or column.suggests("expected")):
        return column.is_measurable
    is_figure = re.search("(?i)score|token|usage", column.name) or column.suggests("contexts")
    return column.is_measurable and bool(is_figure)


def _holds_ordinals(column: Column) -> bool:
    return all(text.isdecimal() and len(text) < 8 for text in column.counts)


def _holds_amounts(column: Column, field: str) -> bool:
    if column.is_outer or column.kind in ("nested", "boolean", "verdict"):
        return False
    # The highest of a case's own scores is no scale.
    if field == "max_score" and any(2 * one % 1 for one in column.numbers):
        return False
    if field != "duration_s":
        return column.kind != "text"
    first = next((cell for cell in column.cells if not cells.is_blank(cell)), None)
    with suppress(ValueError):
        seconds = cells.Spelling(has_decimal_commas=True).seconds(first) or 0
        has_unit = column.ranks[field] == 0 or not str(first).replace(".", "").isdecimal()
        return has_unit or seconds < _LONGEST_BARE_SECONDS
    return False


def _holds_dates(column: Column) -> bool:
    for cell in column.cells[:20]:
        for is_day_first in (True, False):
            with suppress(ValueError):
                if cells.Spelling(is_day_first=is_day_first).moment(cell):
                    return True
    # So that a column that is plainly the date has its bad cells reported.
    return column.ranks["date"] < 3 and column.kind == "text" and not column.is_outer


def _day(cell: object) -> str:
    text = cells.text(cell) or ""
    is_seconds = text[:10].isdecimal() and len(text) >= 10
    return str(int(text[:10]) // 86400) if is_seconds else re.split(r"[T ]\d\d?:", text)[0]
