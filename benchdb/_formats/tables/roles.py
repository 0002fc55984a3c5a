"""Gives each column a role: as the mapping says, else by its values, its place and its name."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property

from benchdb._formats.tables import cells, names
from benchdb._formats.tables.table import Column, Table, distinct
from benchdb._formats.weights import without_weights

_AMOUNTS = ("cost_usd", "duration_ms", "duration_s", "tokens_in", "tokens_cached", "tokens_out")
_NUMBERS = (*_AMOUNTS, "turns", "samples", "standard_error", "max_score")
_TEXTS = ("expected", "answer", "prompt", "contexts", "transcript", "outcome", "notes", "status")
_LABELS = ("card_version", "harness", "batch", "cluster", "judge", "hardware")
# What is said once for a whole file can be these alone.
_FILE_WIDE = frozenset({"model", "date", "judge", "hardware", "harness", "suite"})
_MOST_SETUPS = 60
_LONGEST_NAME = 80
_COUNT = re.compile(r"(n_|num_|total_|tests_)?(points|passed|correct|solved|resolved)")
_SIZE = re.compile(
    r"n|count|total|max(imum)?|possible"
    r"|(n_|num_|total_)(questions|tests|cases|items|problems|samples|points|marks|checks|queries)"
)
_RUN_ID = re.compile(r"(run|eval|job|batch|session)_(id|name)|run|u?u?id|(trace|request|result)_id")
# It tells how a run went, so it is neither a card nor a setup.
_OUTCOME = re.compile(
    r"(^|_)(reason|status|state|label|predicted|pred|actual|expected|answer|output|response|verdict"
    r"|result|error|winner|decision|outcome|failure|dir|path|log|file_path|note|notes)s?(_|$)"
)
_NO_DURATION = 300


class Roles:
    """Given are the fields that have one value for the whole file."""

    def __init__(
        self, table: Table, declared: dict[str, list[str]], given: Collection[str]
    ) -> None:
        self.table, self.declared = table, declared
        self.of = {
            field: [table.columns[name] for name in held] for field, held in declared.items()
        }
        self._settled = {*declared, *given}
        taken = {name for held in declared.values() for name in held}
        self.free = [one for name, one in table.columns.items() if name not in taken]
        # Whether the card's column says by its name that it is one.
        self.is_card_named = "card" in self._settled
        self._by_name("model", [one for one in self.free if one.kind in ("text", "number")])
        self._has_models = "model" in declared or any(not one.is_outer for one in self["model"])
        self._plain_fields()
        self._card()
        self._comparisons()
        self._metrics()
        self._descriptions()

    def __getitem__(self, field: str) -> list[Column]:
        return self.of.get(field, [])

    def one(self, field: str) -> Column | None:
        return next(iter(self[field]), None)

    @cached_property
    def days(self) -> list[Column]:
        """Rows of one day are one batch."""
        return [Column("day", one.each(_day)) for one in self["date"]]

    def _give(self, field: str, column: Column) -> None:
        self.of.setdefault(field, []).append(column)
        if column in self.free:
            self.free.remove(column)

    def _by_name(self, field: str, candidates: Iterable[Column]) -> None:
        named = [
            one
            for one in candidates
            if field in one.suggests and (field in _FILE_WIDE or not _is_file_wide(one))
        ]
        if named and field not in self._settled and not self[field]:
            self._give(field, min(named, key=lambda one: (one.is_outer, one.suggests[field])))

    def _plain_fields(self) -> None:
        self._by_name(
            "date", [one for one in self.free if "date" in one.suggests and _is_dates(one)]
        )
        self._by_name("repeat", [one for one in self.free if _is_whole_numbers(one, "repeat")])
        for field in _NUMBERS:
            self._by_name(field, [one for one in self.free if _is_amounts(one, field)])
        self._by_name("error", [one for one in self.free if one.kind != "number"])
        # Beside a prediction, `answer` is the right one.
        answers = sorted(
            (one for one in self.free if "answer" in one.suggests),
            key=lambda one: one.suggests["answer"],
        )
        is_key = len(answers) > 1 and answers[0].suggests["answer"] < answers[-1].suggests["answer"]
        if (
            is_key
            and "expected" not in self._settled
            and not any("expected" in one.suggests for one in self.free)
        ):
            self._give("expected", answers[-1])
        for field in _TEXTS:
            # `status` may hold verdicts, and `answer` beside `context` a judge's mark.
            kinds = ("verdict", "boolean") if field in ("status", "outcome") else ()
            self._by_name(
                field, [one for one in self.free if one.kind not in kinds and not _is_mark(one)]
            )
        for field in _LABELS:
            self._by_name(
                field, [one for one in self.free if not (field == "judge" and one.is_measurable)]
            )
        # Among models' results these divide a benchmark. For one app they are its setups and tags.
        if self._has_models:
            self._by_name("variant", self.free)
        if "prompt" not in self._settled and not self["prompt"]:
            self.of["prompt"] = [one for one in self["card"] if "prompt" in one.suggests][:1]

    def _card(self) -> None:
        if "card" not in self._settled:
            card = self._named_card() or self._unnamed_card()
            if card is not None:
                self._give("card", card)
        if self._has_models or any(map(_is_file_wide, self.free)):
            self._by_name(
                "suite",
                [
                    one
                    for one in self.free
                    if (self._has_models and not one.is_outer)
                    or (one.key == "suite" and _is_file_wide(one))
                ],
            )

    def _named_card(self) -> Column | None:
        ranked = [(one.suggests["card"], one) for one in self.free if "card" in one.suggests]
        ranked += [(4, one) for one in self["prompt"]]
        ranked = [
            (rank, one)
            for rank, one in sorted(ranked, key=lambda pair: pair[0])
            if not _is_file_wide(one)
            and one.kind != "nested"
            and one.counts.total() * 2 > self.table.size
        ]
        systems = [*self["model"], *(one for one in self.free if names.SETUP.fullmatch(one.key))]
        if len(ranked) > 1 and systems:
            # A card comes again with each system, and a run's own id does not.
            ranked = [
                pair for pair in ranked if distinct(pair[1], *systems) > len(pair[1].counts)
            ] or ranked
        if not ranked:
            return None
        # A report cuts long questions short, and two may then read alike.
        if any(
            number > 1 and text.endswith(("...", "…"))
            for text, number in ranked[0][1].counts.items()
        ):
            ranked = [
                (0, one) for one in self.free if names.ROW_NUMBER.fullmatch(one.key)
            ] or ranked
        self.is_card_named = True
        (rank, best), *others = ranked
        for _, other in others:
            is_finer = len(other.counts) > len(best.counts) and distinct(other, best) == len(
                other.counts
            )
            is_run_id = len(other.counts) == self.table.size and _RUN_ID.fullmatch(other.key)
            are_trials = self["repeat"] or len(set(best.counts.values())) == 1 < len(best.counts)
            is_template = other in self["prompt"] and (
                rank < 2 or other.suggests.get("prompt", 1) or self["repeat"]
            )
            if (
                is_finer
                and rank
                and not is_template
                and not (is_run_id and (are_trials or self._has_models))
            ):
                best = other
        return best

    def _unnamed_card(self) -> Column | None:
        texts = [
            one
            for one in self.free
            if one.kind == "text"
            and not (_is_file_wide(one) or _OUTCOME.search(one.key) or "reason" in one.suggests)
            and not any(
                pattern.fullmatch(one.key)
                for pattern in (names.SETUP, names.SETTING, names.VERSION)
            )
            and not (_RUN_ID.fullmatch(one.key) or holds_systems(one))
            and one.counts.total() * 10 > self.table.size * 9
        ]
        systems = [
            *self["model"],
            *self["repeat"],
            *(one for one in self.free if holds_systems(one) or names.SETUP.fullmatch(one.key)),
        ]
        if systems and distinct(*systems) == self.table.size:
            return None
        shared = [one for one in texts if systems and distinct(one, *systems) > len(one.counts)]
        # With no known system, two columns that cross each other are the card and the system.
        shared = (
            shared
            or [
                one
                for one in texts[:6]
                for other in texts[:6]
                if 1 < len(other.counts) <= len(one.counts)
                and not names.TAG.fullmatch(other.key)
                and len(one.counts) * len(other.counts) == self.table.size == distinct(one, other)
            ][::-1]
        )
        numbers = [
            one for one in self.free if names.ROW_NUMBER.fullmatch(one.key) and one.kind == "number"
        ]
        best = max(shared or texts, key=lambda one: len(one.counts), default=None)
        is_coarse = best is None or (not shared and distinct(best, *systems) < self.table.size)
        if is_coarse and numbers:
            return numbers[0]
        if best is not None and is_coarse and names.TAG.fullmatch(best.key) and not best.suggests:
            return None
        return best

    def _comparisons(self) -> None:
        """A field that takes several values on one card, in one batch, is being compared."""
        for column in [*self.free]:
            if column.kind != "nested" and not without_weights({column.key: 1}) and self["model"]:
                self._give("weights", column)
            elif (
                names.SETUP.fullmatch(column.key)
                and _is_label(column)
                and "setup" not in self._settled
            ):
                if not _is_file_wide(column):
                    self._give("setup", column)
        candidates = [one for one in self.free if self._may_divide(one)]
        candidates.sort(
            key=lambda one: (
                not (names.SETTING.fullmatch(one.key) or names.VERSION.fullmatch(one.key))
            )
        )
        for column in candidates:
            if field := self._divides_as(column):
                self._give(field, column)

    def _may_divide(self, column: Column) -> bool:
        is_setting = names.SETTING.fullmatch(column.key) or names.VERSION.fullmatch(column.key)
        if column.kind == "nested" or column.key in ("tag", "tags") or _is_file_wide(column):
            return False
        if not (is_setting or "card" in column.suggests or column.kind == "text"):
            return False
        return len(column.counts) > 1 and bool(is_setting or not _OUTCOME.search(column.key))

    def _divides_as(self, column: Column) -> str | None:
        fields = ("card", "model", "weights", "harness", "variant", "setup", "suite", "batch")
        key = [one for field in fields for one in self[field]]
        if not self["card"] and not self.is_card_named:
            is_system = holds_systems(column) or names.SETTING.fullmatch(column.key)
            is_system = is_system and distinct(*key, *self.days, column) > distinct(
                *key, *self.days
            )
            return (
                "setup"
                if is_system and _is_label(column) and "setup" not in self._settled
                else None
            )
        key = [*key, *self.days] or [Column("all", [0] * self.table.size)]
        groups, parts = distinct(*key), distinct(*key, column)
        is_run = _RUN_ID.fullmatch(column.key)
        if parts == groups or (is_run and len(column.counts) == self.table.size):
            return None
        is_part = names.TAG.fullmatch(column.key) and not names.SETTING.fullmatch(column.key)
        prompts = self["prompt"] or self["expected"]
        has_other_prompts = (
            prompts
            and distinct(*key, *prompts) >= parts
            and not names.SETTING.fullmatch(column.key)
        )
        # An answer differs from repeat to repeat too, but no answer meets most cards.
        is_crossed = (
            parts >= 1.5 * groups
            and all(
                number * 2 > self.table.size / len(column.counts)
                for number in column.counts.values()
            )
            and len(column.counts) <= 2 * parts / groups
        )
        is_kind = column.key.endswith(("type", "kind", "level", "tier", "group"))
        if (
            "card" in column.suggests
            or (is_part and not (is_kind and is_crossed))
            or (
                has_other_prompts
                and is_crossed
                and not holds_systems(column)
                and self["prompt"]
                and not self["prompt"][0].suggests.get("prompt")
            )
        ):
            return None if "card" in self._settled else "card"
        if is_run:
            return (
                "batch"
                if is_crossed and not self["batch"] and "batch" not in self._settled
                else None
            )
        is_setting = names.SETTING.fullmatch(column.key) or names.VERSION.fullmatch(column.key)
        if (is_setting or is_crossed) and _is_label(column) and "setup" not in self._settled:
            return None if self.of.get("variant") == [] and "variant" in self._settled else "setup"
        return None

    def _metrics(self) -> None:
        self.of["metrics"] = [*self["metrics"], *self.of.pop("criteria", ())]
        measured = [one for one in self.free if self._is_measured(one)]
        if (
            not any(names.quality(one.name) or one.kind == "verdict" for one in measured)
            and not self["score"]
        ):
            measured += [one for one in self.free if _has_unknown_verdicts(one)][:1]
        if "score" not in self._settled and (main := self._main([*self["metrics"], *measured])):
            self._give("score", main)
            self.of["metrics"] = [one for one in self["metrics"] if one is not main]
        score = self.one("score")
        if score and "max_score" not in self._settled and not self["max_score"]:
            size = self._size_of(score)
            if size is not None:
                self._give("max_score", size)
        for column in measured if "metrics" not in self._settled else ():
            if column in self.free and not _SIZE.fullmatch(column.key):
                self._give("metrics", column)

    def _is_measured(self, column: Column) -> bool:
        if column.kind == "empty" and not column.is_outer:
            # A judge that failed on every row leaves the metric missing, and not unknown.
            return (
                names.quality(column.name) == 2 or names.main_rank(column.name) == 3
            ) and not _OUTCOME.search(column.key)
        if (
            not column.is_measurable
            or names.is_given(column.name)
            or names.TAG.fullmatch(column.key)
        ):
            return False
        if column.key == "status":
            # Where nothing is said to fail, `ok` only says that the call returned.
            return any(
                text.lower().startswith(("pass", "fail", "✅", "❌")) for text in column.counts
            )
        if names.quality(column.name) or column.kind == "verdict":
            return True
        if column.suggests.keys() - set(_NUMBERS) - {"judge", "error", "reason"} or (
            self["tokens_in"] and re.fullmatch("total_tokens|tokens_total", column.key)
        ):
            return False
        # An object whose keys differ from record to record holds data.
        if "." in column.name and column.counts.total() * 4 < self.table.size:
            return False
        # What every system and repeat shares describes the card.
        cards = distinct(*self["card"])
        return not (
            1 < cards <= self.table.size / 2
            and len(column.counts) > 1
            and distinct(*self["card"], column) == cards
        )

    def _main(self, measured: list[Column]) -> Column | None:
        """The file's own verdict, else its total, else the one column that speaks of quality."""
        ranked: dict[int, list[Column]] = {}
        sure = [one for one in measured if names.quality(one.name) == 2]
        for column in measured:
            rank = names.main_rank(column.name)
            if rank is not None and rank < 2 and not is_binary(column):
                rank = 4 if self._size_of(column) or len(measured) == 1 else None
            elif rank == 1 and column.key.endswith(("success", "ok", "status")):
                # Beside graded columns, it mostly says that the call returned.
                is_graded = any(names.quality(one.name) and one is not column for one in measured)
                if is_graded and self._only_says_it_ran(column):
                    rank = None
            if rank is not None:
                ranked.setdefault(rank, []).append(column)
        best = (
            ranked[min(ranked)]
            if ranked
            else sure
            if sum(names.quality(one.name) > 0 for one in measured) == 1
            else []
        )
        return best[0] if len(best) == 1 else None

    def _only_says_it_ran(self, column: Column) -> bool:
        return bool(self["error"]) and all(
            bool(cells.rough_number(cell)) == cells.is_blank(error)
            for cell, error in zip(column.cells, self["error"][0].cells, strict=True)
        )

    def _size_of(self, score: Column) -> Column | None:
        """25 beside a total of 30 is not 25%."""
        for column in self.free:
            is_maximum = re.fullmatch("max(imum)?|possible|total_(points|marks)", column.key)
            if (
                column.is_measurable
                and _SIZE.fullmatch(column.key)
                and (is_maximum or _COUNT.fullmatch(score.key))
            ):
                pairs = zip(
                    score.each(cells.rough_number), column.each(cells.rough_number), strict=True
                )
                known = [(part, whole) for part, whole in pairs if part is not None and whole]
                is_count = score.kind == "number" and not any(
                    "/" in text or "%" in text for text in score.counts
                )
                if (
                    is_count
                    and known
                    and all(
                        part <= whole and (is_maximum or part.is_integer()) for part, whole in known
                    )
                ):
                    return column
        return None

    def _descriptions(self) -> None:
        for column in [*self.free]:
            if column.kind == "empty":
                continue
            is_setting = names.SETTING.fullmatch(column.key) or names.SETUP.fullmatch(column.key)
            is_setting = is_setting and "." not in names.unwrapped(column.name)
            is_tag = names.TAG.fullmatch(column.key) and not _OUTCOME.search(column.key)
            if "reason" in column.suggests and column.kind == "text" and not _is_file_wide(column):
                field = "reason"
            elif is_tag and not _is_file_wide(column) and not _is_prose(column):
                field = "tags"
            elif (
                (names.VERSION.fullmatch(column.key) or is_setting)
                and _is_label(column)
                and self._is_constant_in_batch(column)
            ):
                field = "stack"
            elif (
                _RUN_ID.fullmatch(column.key)
                and not column.is_outer
                and len(column.counts) * 2 >= self.table.size > 1
            ):
                field = "own_id"
            else:
                continue
            if field not in self._settled:
                self._give(field, column)

    def _is_constant_in_batch(self, column: Column) -> bool:
        batches = [*self["batch"], *self["date"], *self["model"], *self["setup"]]
        return len(column.counts) == 1 or bool(
            batches and distinct(*batches, column) == distinct(*batches)
        )


def holds_systems(column: Column) -> bool:
    """Whether its values read like `baseline` and `gpt-4o`."""
    if column.kind != "text" or not 1 < len(column.counts) <= _MOST_SETUPS:
        return False
    known = [len(text) < 45 and names.names_a_system(text) for text in column.counts]
    return sum(known) * 2 >= len(known)


def is_binary(column: Column) -> bool:
    return column.kind != "number" or set(column.each(cells.rough_number)) <= {0, 1, None}


def _is_file_wide(column: Column) -> bool:
    return column.is_outer and len(column.counts) <= 1


def _is_label(column: Column) -> bool:
    return (
        column.kind != "nested"
        and len(column.counts) > 0
        and max(map(len, column.counts)) <= _LONGEST_NAME
    )


def _has_unknown_verdicts(column: Column) -> bool:
    """Such as a `verdict` of `approved` or `rejected`, whose worth must be asked."""
    is_named = (
        names.main_rank(column.name) in (0, 3) and column.kind == "text" and not column.is_outer
    )
    return is_named and len(column.counts) <= 6 and max(map(len, column.counts)) < 25


def _is_prose(column: Column) -> bool:
    """As an email's `subject` is."""
    return column.kind == "text" and all(
        text.count(" ") > 1 and n == 1 for text, n in column.counts.items()
    )


def _is_mark(column: Column) -> bool:
    return column.is_measurable and "score" in column.name.lower()


def _is_whole_numbers(column: Column, field: str) -> bool:
    return field in column.suggests and all(
        text.isdecimal() and len(text) < 8 for text in column.counts
    )


def _is_amounts(column: Column, field: str) -> bool:
    if (
        field not in column.suggests
        or column.is_outer
        or column.kind in ("nested", "boolean", "verdict")
    ):
        return False
    if field != "duration_s":
        return column.kind != "text"
    first = next((cell for cell in column.cells if not cells.is_blank(cell)), None)
    with suppress(ValueError):
        seconds = cells.Spelling(has_decimal_commas=True).seconds(first) or 0
        # A bare `latency` of 1523 may well be in milliseconds, so it stays in its own unit.
        return not column.suggests[field] or seconds < _NO_DURATION or not str(first)[-1].isdigit()
    return False


def _is_dates(column: Column) -> bool:
    for cell in [cell for cell in column.cells[:20] if not cells.is_blank(cell)]:
        for is_day_first in (True, False):
            with suppress(ValueError):
                return bool(cells.Spelling(is_day_first=is_day_first).moment(cell))
    return column.suggests["date"] < 3 and column.kind == "text" and not column.is_outer


def _day(cell: object) -> str:
    text = cells.text(cell) or ""
    return (
        str(int(text[:10]) // 86400) if text[:10].isdecimal() else re.split(r"[T ]\d\d?:", text)[0]
    )
