"""Numbers, dates and labels as people spell them.

A ValueError's text continues a sentence that starts with the value, and ends in the remedy.
"""

import datetime as dt
import math
import re
from functools import lru_cache

# What people type where they have no value.
UNKNOWN = frozenset({"", "-", "--", "–", "—", "?", "n/a", "na", "none", "null", "tbd", "unknown"})
_PLAIN_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([,. _'’\u00a0\u202f])\d{3}(?:\1\d{3})*(?:([.,])(\d+))?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")
_DECIMAL_COMMA = re.compile(r"[-+]?\d+,\d+")
_LARGEST_INTEGER = 2**53
_LABEL_PREFIX = re.compile(r"(?i)^v(?:ersion)?[ .]?(?=\d)")


def is_unknown(text: str) -> bool:
    return text.strip().lower() in UNKNOWN


def is_relative_path(name: str) -> bool:
    """Whether a path with forward slashes stays within the folder that it starts from."""
    return not name.startswith("/") and ".." not in name.split("/") and "\0" not in name


def is_plain_number(text: str) -> bool:
    return _PLAIN_NUMBER.fullmatch(text) is not None


@lru_cache(maxsize=1024)
def parse_number(text: str) -> float:
    """Takes 7.5, 7,5 and 1,234.5, but not 1,234, which is either of two numbers."""
    text = text.strip().replace("−", "-").replace("\N{FULLWIDTH FULL STOP}", ".")
    if not _PLAIN_NUMBER.fullmatch(text):
        text = _without_separators(text)
    number = float(text)
    if not math.isfinite(number):
        raise ValueError("is too large. Correct it.")
    return number


def _without_separators(text: str) -> str:
    if _ONE_GROUP.fullmatch(text):
        whole, fraction = text.replace(",", ""), text.replace(",", ".")
        raise ValueError(f"could be {whole} or {fraction}. Write the one that you mean.")
    if _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    grouped = _GROUPED.fullmatch(text)
    if grouped is None or grouped[1] == grouped[2]:
        raise ValueError("is not a number. Write one such as 7.5.")
    return text.replace(grouped[1], "").replace(",", ".")


def parse_integer(text: str) -> int:
    """A count. Since a count has no fraction, 1,234 is a thousand and more."""
    text = text.strip()
    if _ONE_GROUP.fullmatch(text):
        if text.endswith(".000"):
            whole = text.replace(".", "")
            raise ValueError(f"could be {whole} or {text[:-4]}. Write the one that you mean.")
        text = text.replace(",", "")
    number = parse_number(text)
    if not number.is_integer():
        raise ValueError("is not a whole number. Write one such as 1200.")
    if abs(number) > _LARGEST_INTEGER:
        raise ValueError("is too large. Correct it.")
    return int(number)


def parse_boolean(text: str) -> bool:
    word = text.strip().lower()
    if word in ("true", "yes", "y", "on", "1"):
        return True
    if word in ("false", "no", "n", "off", "0"):
        return False
    raise ValueError("is neither true nor false. Write one of the two.")


@lru_cache(maxsize=1024)
def parse_moment(text: str) -> dt.date | dt.datetime:
    """A day, or a time on a day, in any spelling that can be read in only one way."""
    text = text.strip()
    try:
        moment = dt.date.fromisoformat(text) if len(text) <= 10 else dt.datetime.fromisoformat(text)
    except ValueError:
        moment = _parse_spelled_moment(text)
    if not 1900 <= moment.year <= 2999:
        raise ValueError("has an unlikely year. Write the date as YYYY-MM-DD.")
    return moment


def _parse_spelled_moment(text: str) -> dt.date | dt.datetime:
    from dateutil import parser

    not_a_date = ValueError("is not a full date. Write it as YYYY-MM-DD.")
    if len(text) > 80:
        raise not_a_date

    def read(default_year: int, *, dayfirst: bool = False, yearfirst: bool = False) -> dt.datetime:
        # Each part that the text leaves out differs between the two default years.
        default = dt.datetime(default_year, 1 + default_year % 2, 1 + default_year % 2)  # noqa: DTZ001
        try:
            return parser.parse(
                text, default=default, dayfirst=dayfirst, yearfirst=yearfirst, tzinfos=_zone
            )
        except _NamedZoneError:
            raise ValueError("names its time zone. Write an offset such as +02:00.") from None
        except (ValueError, ArithmeticError, TypeError):
            raise not_a_date from None

    moment = read(2000)
    if moment.date() != read(2001).date():
        raise not_a_date
    days = {moment.date()}
    if re.match(r"\d{4}", text):
        if re.match(r"\d{4}\D(1[3-9]|[23]\d)\D", text):
            raise not_a_date
    else:
        days.add(read(2000, dayfirst=True).date())
        if not re.search(r"(?<![-+:\d])\d{4}|[-/.]\d{4}(?: |$)", text) and text[0].isdigit():
            days.add(read(2000, yearfirst=True).date())
    if len(days) > 1:
        choices = " or ".join(day.isoformat() for day in sorted(days))
        raise ValueError(f"could be {choices}. Write the one that you mean.")
    return moment if re.search(r"(?i):|\d ?[ap]m", text) else moment.date()


class _NamedZoneError(Exception):
    """Names such as CST stand for several zones, and dateutil would ask the reader's machine."""


def _zone(name: str | None, offset_s: int | None) -> dt.tzinfo | None:
    if offset_s is not None:
        return dt.timezone(dt.timedelta(seconds=offset_s))
    if name is not None:
        raise _NamedZoneError
    return None


def day_of(moment: dt.date | dt.datetime) -> dt.date:
    """The recorded day; for a time with a zone, its UTC day."""
    if not isinstance(moment, dt.datetime):
        return moment
    return (moment.astimezone(dt.UTC) if moment.tzinfo else moment).date()


def version_label(text: str | None) -> str | None:
    """v1 and 1 are one label; 1.10 and 1.1 are two."""
    return _LABEL_PREFIX.sub("", text.strip()) or None if text else None
