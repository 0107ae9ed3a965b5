"""The currency that a cell or a header names."""

import re

from ..phrases import SHARED_SIGNS

# ISO 4217, but for the codes that headers use as words (ALL, CUP, TOP).
CODES = (
    "AED AFN AMD AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD CAD CDF CHF CLP CNY "
    "COP CRC CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD GNF GTQ GYD HKD HNL HTG HUF IDR ILS "
    "INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KRW KWD KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP "
    "MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD "
    "SCR SDG SEK SGD SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST "
    "XAF XCD XCG XOF XPF YER ZAR ZMW"
).split()
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "₫": "VND", "₴": "UAH"}
SIGNS |= {"円": "JPY", "元": "CNY", "US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "R$": "BRL"}
SIGNS |= {"NZ$": "NZD", "S$": "SGD", "HK$": "HKD", "MX$": "MXN", "$": "$", "¥": "¥"}
WORDS = {"euro": "EUR", "euros": "EUR", "dollar": "$", "dollars": "$", "pounds": "GBP", "yen": "JPY", "yuan": "CNY"}
WORDS |= {"rmb": "CNY", "fr": "CHF", "kr": "kr", "zł": "PLN", "kč": "CZK"}
WORDS |= {code.lower(): code for code in "USD EUR GBP JPY CNY INR CHF CAD AUD NZD SEK NOK DKK PLN CZK HUF".split()}
NAMED = re.compile(
    rf"(?<![^\W\d])(?:{'|'.join(CODES)}|(?i:{'|'.join(WORDS)}))(?![^\W\d])"
    rf"|{'|'.join(map(re.escape, SIGNS))}|[\u20a0-\u20bf]"
    r"|(?:(?<=\d)|(?<=\d ))[A-Z]{3}$|^[A-Z]{3}(?= ?\d)|(?<=\()(?:ALL|CUP|TOP)(?=\))"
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
