"""A request's text in a plain form that patterns can match, and the record of what has been read from it."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ..errors import InputError
from ..tables.cells import folded
from .lexicon import FRAMING, INDISPENSABLE, NEGATION, REVERSAL, RULED_OUT, any_of

Span = tuple[int, int]
Match = re.Match[str]

LONGEST_TEXT = 5000
READ = "\x00"  # Stands in for characters that have been read.
SENTENCE_END = r"(?<!\d)\.|\.(?!\d)|[!?;\n|]"
CLAUSE_END = rf"{SENTENCE_END}|[,():]| - |" + any_of(
    "and, but(?<!anything but)(?<!anywhere but), (?<!not )so, because, though, although, while, however, plus, since"
)
BETWEEN_MEMBERS = r"(?: food)?(?:[ ,/]|\b(?:and|or|nor|the|any|by|a)\b)*"
UNITS = "one|two|three|four|five|six|seven|eight|nine"
SMALL = (
    rf"(?:twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety)(?:[ -](?:{UNITS}))?|ten|eleven|twelve"
    rf"|(?:thir|four|fif|six|seven|eigh|nine)teen|{UNITS}"
)
HUNDREDS = rf"(?:{SMALL}|a) hundred(?: (?:and )?(?:{SMALL}))?|{SMALL}"
# The first ten stay words, since they are seldom dates: "my first trip".
LATE_ORDINALS = (
    r"(?:twenty|thirty)[ -](?:first|second|third|fourth|fifth|sixth|seventh|eighth|ninth)|eleventh|twelfth"
    r"|(?:thir|four|fif|six|seven|eigh|nine)teenth|twentieth|thirtieth"
)
OFTEN_MISSPELT = (
    "january february april august september october november december tuesday wednesday thursday saturday "
    "sunday monday friday tomorrow weekend budget people adults nights cities flights flying driving private "
    "entire smoking children husband daughter friends leaving returning departing restaurant restaurants "
    "accommodation licence italian mexican chinese japanese vietnamese mediterranean seafood"
).split()
# Real words and places that are one letter from those.
LOOK_ALIKES = frozenset(
    "augusta diving drying frying fling fights frights fiends frida sundae seaford entice entree soaking "
    "leading leaping leaning leasing budgie budged italia".split()
)
SHORT_FORMS = {
    "ppl": "people",
    "pax": "people",
    "w": "with",
    "n": "and",
    "r": "are",
    "u": "you",
    "hubs": "husband",
    "abt": "about",
    "btwn": "between",
    "thru": "through",
    "wknd": "weekend",
    "pple": "people",
    "frm": "from",
    "form": "from",
    "nite": "night",
    "nites": "nights",
    "nts": "nights",
}
SHORT_FORMS |= {
    "yr": "year",
    "yrs": "years",
    "hr": "hour",
    "hrs": "hours",
    "wk": "week",
    "tmrw": "tomorrow",
    "b4": "before",
    "im": "i am",
    "saint": "st",
    "ft": "fort",
}


def _number(match: Match) -> str:
    from number_parser import parse_number

    return str(parse_number(re.sub(r"^a ", "one ", match[0].replace("-", " ")), "en"))


def _ordinal(match: Match) -> str:
    from number_parser import parse_ordinal

    return f"{parse_ordinal(match[0].replace('-', ' '), 'en')}th"


def _corrected(match: Match) -> str:
    word = match[0]
    if word in FRAMING or word in LOOK_ALIKES:
        return word
    near = process.extractOne(word, OFTEN_MISSPELT, scorer=OSA.distance, score_cutoff=1)
    return near[0] if near and near[0][0] == word[0] and near[0].rstrip("s") != word.rstrip("s") else word


REWRITES: tuple[tuple[str, str | Callable[[Match], str]], ...] = (
    (r"[^\W\d_]+", lambda match: folded(match[0])),
    (r"[‘’`´]", "'"),
    (r"[‐‑–—−]", "-"),
    (r"\s*(?:-+>|=>|→|⇒|➔)\s*|(?<=[a-z]) > (?=[a-z])", " to "),
    (r"[^\S\n]+|\x00", " "),
    (r"\bhalf (?:a )?dozen\b", "6"),
    (r"\ba dozen\b", "12"),
    (r"\bx(\d\d?)\b", lambda match: f"{match[1]} people"),
    (r"\bw/o\b", "without"),
    (r"\bw/ ?", "with "),
    (r"(?<=[a-z)]) ?\+ ?(?=\w)|(?<=\w) & | \+ ", " and "),
    (r"\b([a-z])\.([a-z])\b\.?(?= |,|$)", lambda match: match[1] + match[2]),
    (
        r"\b(st|ste|ft|mt|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec|mon|tues?|wed|thur?s?|fri|approx)\.(?= ?\w)",
        lambda match: match[1],
    ),
    (r"\b(?:can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\b(do|does|did|is|are|was|were|have|has|had|would|could|should|must)n'?t\b", lambda match: f"{match[1]} not"),
    (
        r"'(re|m|ve|ll|d)\b",
        lambda match: {"re": " are", "m": " am", "ve": " have", "ll": " will", "d": " would"}[match[1]],
    ),
    (
        r"\b(it|he|she|that|there|what|who|either|flying|driving|money|budget|everything|everyone|nobody|everybody|mine|ours)'s\b",
        lambda match: f"{match[1]} is",
    ),
    (r"(?<!let)'s(?= (?:coming|joining|tagging)\b)", " is"),
    (rf"\b(?:{'|'.join(SHORT_FORMS)})\b", lambda match: SHORT_FORMS[match[0]]),
    (r"\b[a-z]{5,}\b", _corrected),
    (r"\bno[ -]one\b", "nobody"),
    (r"\bper diem\b", "each daily"),
    (r"\b(adults|children|kids): ?(\d+)\b(?!(?:,| and|, and) \d| years?)", lambda match: f"{match[2]} {match[1]}"),
    (rf"\b(?:{LATE_ORDINALS})\b", _ordinal),
    (rf"\b(?:(?:{HUNDREDS}|a) thousand(?: (?:and )?(?:{HUNDREDS}))?|{HUNDREDS})\b", _number),
    (r"(?<=\d),(?=\d{3}\b)", ""),
    (r"\b(budget(?: is| of)? \d\d?) ([1-9][05])\b(?! ?(?:a|per) )", lambda match: match[1] + match[2]),  # "four fifty"
    (r"\b(\d+) and a half (?=k\b|grand|thousand)", lambda match: f"{match[1]}.5 "),
    (r"\b(?:(?:a|1) week and a half|(\d) and a half weeks)\b", lambda match: f"{int(match[1] or 1) * 7 + 3} days"),
    (r"\b(\d+(?:\.\d+)?) ?million\b", lambda match: f"{float(match[1]) * 10**6:.0f}"),
    (r"\ba grand\b(?! total)", "$1000"),
    (
        r"\b(\d+(?:\.\d+)?) ?(k|grand|thousand)\b(?! (?:canyon|forks|rapids|junction|island|total))",
        lambda match: f"{float(match[1]) * 1000:.0f}",
    ),
    (r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=(?:day|night|week|year|month|person|people|star|hour|cit|way|legged))", " "),
    (r"\b(\d+) ?(?:yo|y/o)\b", lambda match: f"{match[1]} year old"),
    (r"\btwin (\d+ (?:year|month) old)s\b", lambda match: f"{match[1]} twins"),
    (r"\ba couple(?: of)?(?= (?:\w+ ){0,2}?(?:days|nights|weeks|friends|kids|cities|hours))", "2"),
)


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


class Text:
    """`plain` is the normalised text and `unread` the same with what has been read blanked out. Spans refer to both."""

    def __init__(self, original: str) -> None:
        if len(original) > LONGEST_TEXT:
            raise InputError(f"The request has {len(original):,} characters; the limit is {LONGEST_TEXT:,}.")
        self.original = self.plain = original
        self._source = [(position, position + 1) for position in range(len(original))]
        for pattern, replacement in REWRITES:
            self._rewrite(pattern, replacement)
        self.unread = self.plain
        self._known_boundaries: dict[str, list[Span]] = {}
        self.fields: dict[str, Any] = {}
        self.evidence: dict[str, list[Span]] = {}
        self.withdrawn: list[tuple[str, Any]] = []  # Values that the text says are not required.
        self.assumptions: list[str] = []
        self.not_enforced: list[str] = []

    def _rewrite(self, pattern: str, replacement: str | Callable[[Match], str]) -> None:
        parts, source, done = list[str](), list[Span](), 0
        for match in compiled(pattern).finditer(self.plain):
            new, (start, end) = replacement if isinstance(replacement, str) else replacement(match), match.span()
            parts += [self.plain[done:start], new]
            whole = [(self._source[start][0], self._source[end - 1][1])] * len(new)
            source += self._source[done:start] + (self._source[start:end] if len(new) == end - start else whole)
            done = end
        self.plain, self._source = "".join(parts) + self.plain[done:], source + self._source[done:]

    def words(self, span: Span) -> str:
        """The user's own words."""
        start, end = span
        return self.original[self._source[start][0] : self._source[end - 1][1]].strip(" ,;:-\n") if start < end else ""

    def find(self, pattern: str) -> Iterator[Match]:
        """Matches in what is still unread when each one's turn comes."""
        for match in list(compiled(pattern).finditer(self.unread)):
            if self.unread[match.start() : match.end()] == match[0]:
                yield match

    def take(self, span: Span) -> None:
        start, end = span
        self.unread = (
            self.unread[:start] + re.sub(r"[^\s.,;!?]|(?<=\d)\.(?=\d)", READ, self.plain[start:end]) + self.unread[end:]
        )

    def set(self, field: str, value: Any, span: Span, quote: Span | None = None) -> None:
        """Record a value, mark `span` as read, and keep `quote` (or else the span) as the words that state it."""
        self.fields[field] = value
        self.evidence.setdefault(field, []).append(quote or span)
        self.take(span)

    def limit(self, field: str, value: Any, span: Span, quote: Span, looser: Callable[[Any, Any], Any]) -> None:
        """Set a limit that holds for the whole trip. Of two, the `looser` is kept and the other is reported."""
        if (earlier := self.fields.get(field, value)) != value:
            kept = looser(earlier, value)
            self.flag(
                self.evidence.pop(field)[-1] if kept == value else quote, "one such limit holds for the whole trip"
            )
            if kept != value:
                return
        self.set(field, value, span, quote)

    def flag(self, span: Span, why: str) -> None:
        """Mark `span` as read, and as a requirement that is not enforced."""
        self.not_enforced.append(f"{self.words(span)} ({why})")
        self.take(span)

    def add(self, field: str, value: Any, span: Span, quote: Span | None = None) -> None:
        self.set(field, tuple(dict.fromkeys((*self.fields.get(field, ()), value))), span, quote)

    def around(self, span: Span, boundary: str = CLAUSE_END) -> Span:
        """The clause, or whatever `boundary` delimits, that holds `span`."""
        ends = self._boundaries(boundary)
        return max((end for _, end in ends if end <= span[0]), default=0), min(
            (start for start, _ in ends if start >= span[1]), default=len(self.plain)
        )

    def _boundaries(self, boundary: str) -> list[Span]:
        known = self._known_boundaries
        if boundary not in known:
            known[boundary] = [match.span() for match in compiled(boundary).finditer(self.plain)]
        return known[boundary]

    def sentence(self, span: Span) -> Span:
        return self.around(span, SENTENCE_END)

    def before(self, span: Span, boundary: str = CLAUSE_END) -> str:
        return self.plain[self.around(span, boundary)[0] : span[0]]

    def after(self, span: Span, boundary: str = CLAUSE_END) -> str:
        return self.plain[span[1] : self.around(span, boundary)[1]]

    def has(self, pattern: str, span: Span) -> Match | None:
        return compiled(pattern).search(self.plain, *span)

    def follows(self, pattern: str, span: Span) -> Match | None:
        """Whether `pattern` stands directly before `span`."""
        return compiled(rf"(?:{pattern})[ ]*$").search(self.plain, max(span[0] - 80, 0), span[0])

    def precedes(self, pattern: str, span: Span) -> Match | None:
        """Whether `pattern` stands directly after `span`."""
        return compiled(rf"[ ]*(?:{pattern})").match(self.plain, span[1])

    def negated(self, span: Span) -> bool:
        """Whether the clause denies or refuses the thing at `span`."""
        before = self.before(span)
        if negations := list(compiled(NEGATION).finditer(before)):
            return not (compiled(REVERSAL).search(before, negations[-1].end()) or re.search(INDISPENSABLE, before))
        return self._refused_after(span)

    def polarities(self, spans: list[Span], negated: Callable[[Span], bool] | None = None) -> list[bool]:
        """Whether each is negated. The members of a list, such as "no X, Y or Z", share its polarity."""
        found: list[bool] = []
        for number, span in enumerate(spans):
            listed = number and re.fullmatch(BETWEEN_MEMBERS, self.plain[spans[number - 1][1] : span[0]])
            starts_anew = (
                listed
                and listed[0].strip() == ","
                and self.precedes(r"(?:food )?(?:is|are|would|please|only|instead|not so much)\b", span)
            )
            found.append(found[-1] if listed and not starts_anew else (negated or self.negated)(span))
        # In "X and Y are out", the refusal stands after the last of the list.
        for number in range(len(spans) - 1, 0, -1):
            link = self.plain[spans[number - 1][1] : spans[number][0]]
            if link != ", " and re.fullmatch(BETWEEN_MEMBERS, link) and self._refused_after(spans[number]):
                found[number] = found[number - 1] = True
        return found

    def _refused_after(self, span: Span) -> bool:
        taken_back = re.search(
            r"\b(?:none of (?:that|those|it)|never again|so (?:skip|avoid) (?:it|that|those|them))",
            self.after(span, SENTENCE_END),
        )
        return bool(
            compiled(RULED_OUT).match(self.after(span).strip()) or taken_back or self.precedes("not so much", span)
        )
