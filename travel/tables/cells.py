"""Numbers, dates, times and lists, as people type them into cells. What is ambiguous is refused."""

import ast
import datetime as dt
import json
import re
import string
import unicodedata
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from typing import Any

from ...constraints import scaled

MINOR_UNITS = 100
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY = 24 * 60
# What may stand beside a number without changing it. "1.2k" and "#DIV/0!" are refused.
UNIT = r"(?:[A-Z]{0,2}[$£¥\u20a0-\u20bf]|[A-Z]{3}|(?i:eur|euros?|usd|dollars?|gbp|chf|fr\.?|kr\.?|zł|kč|km)|[円元])"
GROUPED = r"\d(?:[\d.,]|(?<=\d)[\s'’](?=\d{3}(?!\d)))*"  # A space can only group thousands; "80, 95" is two numbers.
UNKNOWN = frozenset({"", "-", "–", "—", "?", "n/a", "na", "#n/a", "null", "nan", "unknown"})
PUNCTUATION = dict.fromkeys(map(ord, string.punctuation + "‘“”–—"), " ") | dict.fromkeys(map(ord, "'’"))


@lru_cache(2**16)
def folded(text: str) -> str:
    """A name without its case, accents, punctuation and extra spaces, for matching."""
    plain = text.casefold()
    if not plain.isascii():
        plain = "".join(c for c in unicodedata.normalize("NFKD", plain) if not "\u0300" <= c <= "\u036f")
    return " ".join(plain.translate(PUNCTUATION).split())


def is_unknown(text: str) -> bool:
    return text.casefold() in UNKNOWN


def number(text: str, decimal_mark: str | None = None) -> Decimal:
    """Read "1,234.50", "1.234,50 €" or "12,5". `decimal_mark`, if known, settles "1,234"."""
    plain = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"[+-]?\d+(?:[.,]\d+)?[eE][+-]?\d\d?", plain):
        return Decimal(plain.replace(",", "."))
    match = re.fullmatch(rf"(?:{UNIT} ?)?([+−-]?{GROUPED}|[+-]?[.,]\d+)(?:\s*{UNIT}|,?-)?", plain)
    if not match:
        raise ValueError(f"{text!r} is not a number")
    digits = re.sub(r"[\s'’]", "", match[1]).replace("−", "-").rstrip(".,")
    marks = re.findall(r"[.,]", digits)
    if len(marks) == 1 and re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", digits):
        if decimal_mark is None:
            raise ValueError(f"{text!r} could be a decimal or thousands; write it without a thousands separator")
        point = decimal_mark
    else:
        point = marks[-1] if marks and marks.count(marks[-1]) == 1 else ""
    whole, _, fraction = digits.partition(point) if point else (digits, "", "")
    if re.search(r"[.,]", whole) and not re.fullmatch(r"[+-]?\d{1,3}([.,]\d{2,3})*[.,]\d{3}", whole):
        raise ValueError(f"{text!r} is not a number")
    return Decimal(f"{re.sub(r'[.,]', '', whole) or 0}.{fraction or 0}")


def _coarse(text: str, decimal_mark: str | None) -> Decimal:
    """A number that never has three decimals, so "1.200" is thousands or else unclear."""
    return number(text, None if decimal_mark and decimal_mark in text else decimal_mark)


def money(text: str, decimal_mark: str | None = None) -> int:
    """An amount in minor units."""
    amount = Decimal(0) if text.casefold() == "free" else _coarse(text, decimal_mark)
    if amount < 0:
        raise ValueError(f"{text!r} is negative")
    return scaled(amount, MINOR_UNITS)


def whole(text: str, decimal_mark: str | None = None) -> int:
    value = _coarse(text, decimal_mark)
    if value < 0 or value != int(value):
        raise ValueError(f"{text!r} is not a whole number")
    return int(value)


@lru_cache(4096)
def date(text: str, day_first: bool | None = None) -> dt.date:
    """Read a date in any common spelling. `day_first`, if known, settles "03/04/2027"."""
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        return dt.date.fromisoformat(text)
    from dateutil import parser

    if re.fullmatch(r"\d{5}(\.0+)?", text):  # A spreadsheet's count of days.
        return dt.date(1899, 12, 30) + dt.timedelta(days=int(text[:5]))
    if re.match(r"\d{4}", text):
        orders = [False]
    elif re.match(r"\d\d?\.\d\d?\.", text):  # No country puts the month first with dots.
        orders = [True]
    else:
        orders = [False, True] if day_first is None else [day_first]
    try:  # Two different defaults expose a date that lacks a part.
        defaults = dt.datetime(2000, 1, 1), dt.datetime(2004, 3, 2)
        readings = [
            {parser.parse(text, default=default, dayfirst=order, ignoretz=True).date() for default in defaults}
            for order in orders
        ]
    except ValueError, OverflowError:
        raise ValueError(f"{text!r} is not a date") from None
    if len(readings[0]) > 1:
        raise ValueError(f"{text!r} is not a whole date; write it as YYYY-MM-DD")
    if readings[0] != readings[-1]:
        raise ValueError(f"{text!r} could be day/month or month/day; write it as YYYY-MM-DD")
    return readings[0].pop()


@lru_cache(4096)
def clock(text: str) -> int:
    """Minutes after midnight, from "9:05", "09.05", "9h05", "9:05 pm", "0905" or "24:00"."""
    plain = {"noon": "12:00", "midnight": "24:00"}.get(text.casefold(), text.casefold())
    match = re.fullmatch(r"(\d\d?)(?:[:.h]? ?(\d\d)(?::\d\d(?:\.\d+)?)?)?\s*(?:([ap])\.? ?m\.?|h|uhr)?", plain)
    if match:
        hour, minute = int(match[1]), int(match[2] or 0)
        if minute < 60 and (1 <= hour <= 12 if match[3] else hour * 60 + minute <= DAY):
            return (hour % 12 + 12 * (match[3] == "p") if match[3] else hour) * 60 + minute
    raise ValueError(f"{text!r} is not a time of day, such as 09:05")


@lru_cache(4096)
def duration(text: str) -> int:
    """Minutes, from "2 hours 43 minutes", "1 day 3 hours", "2h43", "2:43" or "45 min"."""
    plain = text.casefold().strip()
    if match := re.fullmatch(r"(\d+)[:h] ?(\d\d)(?::00)?", plain):
        return int(match[1]) * 60 + int(match[2])
    parts = re.findall(r"(\d+(?:[.,]\d+)?) ?([dhm])[a-z]*", plain)
    if not parts or re.sub(r"[\d.,]+ ?[dhm][a-z]*|[\s,]", "", plain):
        raise ValueError(f"{text!r} is not a duration, such as 2:45 or 45 min")
    return round(sum(float(size.replace(",", ".")) * {"d": DAY, "h": 60, "m": 1}[unit] for size, unit in parts))


def listed(text: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in re.split(r"[,;|\n、，]", text) if part.strip())


def literal(text: str) -> Any:
    """A value written as JSON or as a Python literal, as TravelPlanner's cells are. Nothing is executed."""
    for parse in json.loads, ast.literal_eval:
        with suppress(ValueError, SyntaxError, RecursionError, MemoryError, TypeError):
            return parse(text.strip())
    raise ValueError(f"{text[:40]!r} is neither JSON nor a Python literal")


def weekdays(text: str) -> tuple[int, ...]:
    """Days from 0 (Monday), out of "Mon-Fri", "Sat, Sun", "daily", "weekends" or "none"."""
    named = {
        "daily": "mon-sun",
        "every day": "mon-sun",
        "weekdays": "mon-fri",
        "weekends": "sat-sun",
        "none": "",
        "never": "",
    }
    plain = re.sub(r"\s*(?:[-–]|\bto\b)\s*", "-", named.get(text.casefold(), text.casefold()))
    days: set[int] = set()
    for part in filter(None, re.split(r"\band\b|[\s,;/|&.]+", plain)):
        ends = [
            day
            for end in part.split("-")
            for day, name in enumerate(WEEKDAYS)
            if len(end) > 1 and f"{name.lower()}s".startswith(end)
        ]
        if len(ends) != part.count("-") + 1:
            raise ValueError(f"{part!r} is not a weekday, such as Mon or Mon-Fri")
        days |= {(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)}
    return tuple(sorted(days))
