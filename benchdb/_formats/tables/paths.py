"""What a file's name says: its date, which run or version it is, and which system."""

import os
import re
from contextlib import suppress
from functools import lru_cache

from benchdb._core.reading.values import parse_moment

# Of two files that say the same, the one that comes first here keeps more detail.
SUFFIXES = (
    *(".json", ".jsonl", ".ndjson", ".parquet", ".csv", ".tsv"),
    *(".yml", ".yaml", ".xlsx", ".md"),
)
_DATE = re.compile(
    r"(?<![\d.])(20\d\d)([-_]?)([01]\d)\2([0-3]\d)"
    r"(?:[T_ -]([0-2]\d)[-:_]?([0-5]\d)(?:[-:_]?([0-5]\d))?(?:[-.]\d{3,6})?(Z?))?(?!\d)"
)
# As in gpt-4o-2024-08-06, where the date is the model's.
_MODEL_BEFORE = re.compile(
    r"(?i)(gpt|claude|gemini|sonnet|opus|haiku|qwen|\bo\d|(?<=_)o\d)[a-z\d.-]*-$"
)
_VERSION = re.compile(
    r"(?i)(?<![a-z\d])(?:(?:v|version|run|iter|iteration|round|day|build|batch|results?|eval)"
    r"[-_ ]?\d+(?:\.\d+)*"
    r"|(?=\d*[a-f])(?=[a-f]*\d)[a-f\d]{7,40}|1\d{9,12})(?![a-z\d])|^\d{1,6}(?=$|[-_])"
)
_PLAIN_WORDS = re.compile(
    r"(?i)(?<![a-z\d])(?:(?:eval(?:uation)?|result|score|metric|report|output|out|run|test|bench(?:mark)?"
    r"|detail(?:ed)?|data|frame|ragas|all|raw|full|final|latest|copy|backup|old|new|previous)s?"
    r"|(?:seed|rep|repeat|trial|part|shard)[-_ ]?\d+|\(\d+\))(?![a-z\d])"
)


def is_richer(path: str, other: str) -> bool:
    first, second = (SUFFIXES.index(f".{one.rpartition('.')[2].lower()}") for one in (path, other))
    return first < second


def beside(path: str, name: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(path), name))


def stated_by(path: str, place: str) -> dict[str, str]:
    """The date in a file's or its folder's name. A time or a version there names a batch.

    place is the path from its source's name on. That name is a project's, and no version.
    """
    folder, name = os.path.split(path)
    names = (os.path.splitext(name)[0], os.path.basename(folder))
    for stated in map(_date_in, names):
        if stated:
            return stated
    versions = map(_VERSION.search, names[: place.count("/")] or names[:1])
    return next(({"batch": found[0]} for found in versions if found), {})


@lru_cache(maxsize=4096)
def _date_in(name: str) -> dict[str, str]:
    for found in _DATE.finditer(name):
        year, _, month, day, hour, minute, second, zone = found.groups()
        time = f"T{hour}:{minute}:{second or '00'}{zone}" if hour else ""
        spelled = f"{year}-{month}-{day}{time}"
        with suppress(ValueError):
            if parse_moment(spelled) and (hour or not _MODEL_BEFORE.search(name[: found.start()])):
                return {"date": spelled, "batch": found[0]} if hour else {"date": spelled}
    return {}


@lru_cache(maxsize=4096)
def label_of(name: str) -> str:
    """What is left of a name without dates, versions and words such as `results`."""
    name = _DATE.sub("", name) if _date_in(name) else name
    label = _PLAIN_WORDS.sub("", _VERSION.sub("", name))
    label = re.sub(r"([-_. ])[-_. ]+", r"\1", label).strip("-_. ")
    return "" if label.isdigit() else label
