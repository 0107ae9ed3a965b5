"""The currency that a cell or a header names."""

import re

from ..phrases import SHARED_SIGNS

CODES = (
    "AED ARS AUD BGN BRL CAD CHF CLP CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KRW MAD MXN MYR NOK NZD "
    "PEN PHP PLN RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"
).split()
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "₴": "UAH"}
SIGNS |= {"円": "JPY", "元": "CNY", "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "R$": "BRL"}
SIGNS |= {"NZ$": "NZD", "S$": "SGD", "HK$": "HKD", "MX$": "MXN", "$": "$", "¥": "¥"}
WORDS = {"euro": "EUR", "euros": "EUR", "dollar": "$", "dollars": "$", "pounds": "GBP", "yen": "JPY", "yuan": "CNY"}
WORDS |= {"rmb": "CNY", "fr": "CHF", "kr": "kr", "zł": "PLN", "kč": "CZK"}
WORDS |= {code.lower(): code for code in CODES if code not in ("TRY", "MAD", "PEN", "COP", "RUB", "RON")}  # Words too.
NAMED = re.compile(
    rf"(?<![^\W\d])(?:{'|'.join(CODES)}|(?i:{'|'.join(WORDS)}))(?![^\W\d])"
    rf"|{'|'.join(map(re.escape, SIGNS))}|[\u20a0-\u20bf]"
    r"|(?:(?<=[\d(])|(?<=\d ))[A-Z]{3}(?=\)|$)(?<!MIN|HRS|UTC|GMT|CET|OWN|NAN|TBD)|^[A-Z]{3}(?= ?\d)"
)


def named_in(text: str) -> str | None:
    """The currency's code, or else a sign that several share."""
    found = [SIGNS.get(one) or WORDS.get(one.lower(), one) for one in NAMED.findall(text)]
    return min(found, key=lambda one: one in SHARED_SIGNS, default=None)


def without(text: str) -> str:
    return NAMED.sub(" ", text)


def agree(first: str | None, second: str | None) -> bool:
    """Whether two currencies could be one. An unnamed one could be any."""
    if not first or not second:
        return True
    return not {first, *SHARED_SIGNS.get(first, ())}.isdisjoint({second, *SHARED_SIGNS.get(second, ())})
