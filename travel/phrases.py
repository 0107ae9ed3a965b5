"""Small pieces of English."""

import datetime as dt
from collections.abc import Iterable

from .tables.cells import MINOR_UNITS

SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "CNY": "¥", "INR": "₹"}
# The currencies that write each sign; the last is meant unless another is named.
SHARED_SIGNS = {"$": ("CAD", "AUD", "NZD", "SGD", "MXN", "HKD", "USD"), "¥": ("CNY", "JPY")}
JOINERS = "\u200c\u200d"  # Invisible, but part of the spelling in Persian and Indic scripts, and of emoji.


def joined(items: Iterable[str], word: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {word} {last}" if most else last


def money(amount: float, currency: str) -> str:
    """An amount in major units."""
    digits = f"{amount:,.2f}".removesuffix(".00")
    return f"{SYMBOLS[currency]}{digits}" if currency in SYMBOLS else f"{digits} {currency}".strip()


def major(minor: int) -> float:
    return minor // MINOR_UNITS if minor % MINOR_UNITS == 0 else minor / MINOR_UNITS


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def dated(date: dt.date) -> str:
    return f"{date:%a} {date.day} {date:%b %Y}"


def one_line(text: str) -> str:
    """Catalogue or user text without line breaks or terminal control characters."""
    return " ".join("".join(letter if letter.isprintable() or letter in JOINERS else " " for letter in text).split())
