"""What a reader says of a file whose layout it had to work out, and what it asks when in doubt."""

import os
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from benchdb._core.errors import InputError

ANSWERS_FOLLOW = "Add one of these to `benchdb ingest`:"


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """Yielded beside a file's runs, for a person to check. Ingest adds the counts and means."""

    # Which field became what, a short line each. Files that give equal lines are shown as one.
    lines: Sequence[str] = ()
    # Whole sentences on the file's own totals: those that the runs reproduce, and those not.
    agreements: Sequence[str] = ()
    disagreements: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    meaning: str
    # Arguments of `benchdb ingest` that say so, such as ("--column", "card=question").
    flags: Sequence[str]


class Question(InputError):
    """A file with several readings that give different figures. Nothing of it is stored."""

    def __init__(self, path: str | os.PathLike[str], question: str, answers: Sequence[Answer]):
        listed = (f"\n  {one.meaning}: {shlex.join(one.flags)}" for one in answers)
        super().__init__(path, f"{question} {ANSWERS_FOLLOW}{''.join(listed)}")
        self.args = (path, question, answers)
        self.question, self.answers = question, answers
