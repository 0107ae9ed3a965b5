"""Rooms, house rules, cuisines, means of transport and repeats."""

import re

from ..catalogues import Catalogue
from ..tables.cells import folded
from .lexicon import COMMON_CUISINES, CUISINE_WORDS, DEMAND, FOOD, INDIFFERENT, LODGING, MODES, PETS, RELATIVES, any_of
from .text import SENTENCE_END, Span, Text

DWELLING = (
    r"(?:rooms?|homes?|houses?|apartments?|apts?|places?|flats?|units?|condos?|cottages?|propert(?:y|ies)"
    r"|accommodations?|lodgings?|rentals?|airbnbs?|spaces?)"
)
ROOMS = {
    "entire room": r"\b(?:entire|whole|full|complete)(?:,? (?:and )?(?:private|non shared"
    rf"|pet friendly|hotel))? {DWELLING}"
    rf"|\b{DWELLING} (?:all |just |only )?(?:to|for) (?:ourselves|myself|(?<=just for )us"
    rf"|(?<=all for )us)|\b(?:our|my) own (?!room){DWELLING}"
    rf"|\b(?!room){DWELLING} of (?:our|my) own|\broom(?: type)?: ?entire",
    "private room": r"\bprivate(?:,? (?:and )?(?:non shared|hotel|pet friendly))? (?:bed)?rooms?"
    r"|\b(?:my|our) own (?:bed)?rooms?|\brooms? of (?:my|our) own|\broom(?: type)?: ?private"
    r"|\brooms? (?:\w+ ){1,3}private\b|\bprivate (?:accommodations?|lodgings?)",
    "shared room": r"\b(?:un)?shar(?:ed|ing|e)\b(?! (?:the|a) (?:cost|bill|driving|budget|car)| \d (?:to a|per) )"
    r"|\bdorm\w*|\bhostel (?:bed|bunk)s?|\bbunk(?: beds?)?\b",
}
NEEDS = {
    "smoking": r"\bsmok(?:e|es|ing|ers?)\b(?! house(?! rule))|\bcigar\w*|\bvap(?:e|es|ing)\b|\blight up\b",
    "parties": (
        r"\bparties\b|\bafter ?party\b|\bpartying\b|\bparty friendly"
        r"|\b(?:throw|host|hold|hav|allow|permit|plan)\w* (?:a |an "
        r"|the )?(?:\w+ ){0,2}(?:party|celebration|bash|get together|shindig|rager|gathering)\b(?! of)"
        r"|\b(?:to|can) party\b|\bparty (?:people|animals|house|allowed|at the)"
    ),
    "visitors": r"\bvisitors?\b|\bvisitations?\b|\b(?:outside|allow\w*|permit\w*|invit\w+"
    r"|receiv\w+|entertain\w*|host\w*"
    r"|welcom\w+) guests\b|\bguests (?:are |(?:\w+ ){0,2}be )?(?:allowed|permitted|welcome)|\b(?:friends?|people|guests"
    r"|anyone|family|relatives|company|cousins?) (?:\w+ ){0,3}(?:over\b(?! \w)|over (?:to|for|at|in)\b|(?:drop"
    r"|stop|com|swing|pop)\w* (?:by|round|around)|(?:come|can|will) (?:and |to )?visit)",
}
LEFT_BEHIND = (
    r"(?:is|are|will be|'s)? ?(?:staying|stays|not coming|not joining|at home|home|with (?:a|the|my|our)"
    r"|boarded|being|sitter|(?:going to|at|in) (?:a|the) kennel)|will (?:stay|not)"
)
REPEATS = (
    r"\brepeat\w*|\b(?:same|a|any) (?:restaurants?|places?|sights?|spots?|attractions?|things?)"
    r"(?: \w+){0,3} (?:twice|again|more than once)"
    r"|\brevisit\w*|\bgo\w* back to (?:the same|a) \w+|\bthe same (?:restaurants|places|sights"
    r"|spots)|\b(?:places|things|somewhere) twice"
)
NARROWED = (
    r"(?:longer|shorter|at night|after dark|in the (?:dark|morning|evening)|overnight|on the (?:way|return|first|last)"
    r"|with (?:an? )?(?:layover|stop|connection))"
)
CHOSEN = any_of(
    "only, want, wants, prefer\\w*, rather, must, will, going to, let's, lets, (?:am|are), would like, "
    "like to, insist\\w*, (?:has|have|needs?) to, both ways, the whole way, all the way, every leg, please, "
    "everyone, decided, by, take, taking, own, our, my, stick"
)


def read_preferences(text: Text, catalogue: Catalogue) -> None:
    _read_rooms(text)
    _read_house_rules(text)
    _read_cuisines(text, catalogue)
    _read_features(text, catalogue)
    _read_transport(text)
    for match in text.find(REPEATS):
        if text.negated(match.span()) and not text.has(r"\bnot (?:mind|bother)|no problem", text.around(match.span())):
            text.withdrawn.append(("allow_repeats", True))
            text.take(match.span())
        else:
            text.set("allow_repeats", True, match.span(), text.around(match.span()))


def _optional(text: Text, span: Span) -> bool:
    return bool(
        text.has(
            r"\b(?:not (?:need|require|necessary|have to)|no need|no longer"
            r"|not fussed|not care(?! for)|does not matter)",
            text.around(span),
        )
    )


def _read_rooms(text: Text) -> None:
    for room, pattern in ROOMS.items():
        for match in text.find(pattern):
            span, clause = match.span(), text.around(match.span())
            refused = (
                text.negated(span)
                or match[0].startswith("un")
                or bool(text.precedes(r"(?:\w+ )?(?:is|are) (?:a )?deal ?breaker", span))
            )
            if room == "shared room" and not text.has(
                rf"{LODGING}|\bdorm|\bbunk|\bstrangers|\bspace", text.sentence(span)
            ):
                continue
            if (
                _optional(text, span)
                or (refused and room != "shared room")
                or (room == "shared room" and not refused and text.has(r"\bnot mind|\bfine\b|\bok(?:ay)?\b", clause))
            ):
                text.withdrawn.append(("room_type", room))
                if not refused or _optional(text, span) or "room_type" in text.fields:
                    text.take(span)
            elif "room_type" in text.fields:  # An entire place is private, and neither is shared.
                text.take(span)
            else:
                text.set("room_type", "not shared room" if refused else room, span, clause)


def _read_house_rules(text: Text) -> None:
    found = sorted(
        (match.span(), need) for need, pattern in (NEEDS | {"pets": PETS}).items() for match in text.find(pattern)
    )

    def denied(span: Span) -> bool:
        words = text.plain[span[0] : span[1]]
        if re.fullmatch(PETS, words):
            if text.precedes(rf"{LEFT_BEHIND}|,? ?but (?:s?he|it|they) (?:{LEFT_BEHIND})", span) or (
                text.follows(r"\b(?:leav\w+|boarding|without|not (?:bringing|taking)) (?:the|our|my)(?: \w+)?", span)
                and not text.has(r"\b(?:can|will) not|never", text.around(span))
            ):
                return True
            if text.follows(r"\b(?:our|my|the)(?: \w+){0,2}", span):
                return False
        if text.precedes(r"(?:\w+ )?(?:restrictions?|bans?|limits?)", span) or text.follows(
            r"restrictions? (?:on|against|regarding|for)(?: \w+)?", span
        ):
            return False
        return bool(text.precedes(r"free\b", span)) or text.negated(span)

    for (span, need), negated in zip(found, text.polarities([span for span, _ in found], denied), strict=True):
        clause = text.around(span)
        if need == "pets" and (
            (
                text.follows(r"\b(?:hot|corn|loves?|likes?|adores?|about|into|with|see|science|research|big)", span)
                and not text.follows(r"\bwith", span)
            )
            or text.precedes(r"(?:lovers?|person|people|shows?|cafes?|parks?)\b", span)
        ):
            continue
        if not negated:
            text.add("house_rule", need, span, clause)
            continue
        text.withdrawn.append(("house_rule", need))
        # "A non-smoking room" asks for something, and is left to be reported; "we don't smoke" does not.
        if text.follows(r"\bno", span) and (
            text.precedes(r",? ?please", span) or text.follows(rf"{LODGING} with no", span)
        ):
            text.flag(clause, "a stay can be required to allow this, but not to forbid it")
        elif not (text.follows("non", span) or text.precedes("free", span)) or not text.has(LODGING, clause):
            text.take(clause if text.follows("non", span) or text.precedes(LEFT_BEHIND, span) else span)


def _read_cuisines(text: Text, catalogue: Catalogue) -> None:
    known = {folded(cuisine): cuisine for cuisine in (*COMMON_CUISINES, *catalogue.cuisines)}
    patterns = {cuisine: rf"\b{re.escape(key)}s?\b" for key, cuisine in known.items()}
    for cuisine, words in CUISINE_WORDS.items():
        if found := known.get(cuisine.lower()):
            patterns[found] += f"|{any_of(words)}"
    mentions = sorted((match.span(), cuisine) for cuisine, pattern in patterns.items() for match in text.find(pattern))
    not_food = (
        r"(?:history|art|culture|architecture|quarter|gardens?|language|speak\w*|airlines?|citizens?|tourists?"
        r"|couple|family|heritage|painters?|revolution|impressionis\w+|and speak)\b"
        rf"|{PETS}|{any_of(RELATIVES)}"
    )
    mentions = [
        (span, cuisine)
        for span, cuisine in mentions
        if not text.precedes(not_food, span)
        and not text.follows(r"\bfly\w*", span)
        and not (
            text.follows(r"\b(?:speak\w*|native|(?:am|is|are)(?: an?)?|of|watch\w*|tropical|about)", span)
            and not text.has(FOOD, text.sentence(span))
            and cuisine not in ("Vegetarian", "Vegan")
            and not text.follows(r"(?:fans?|lots|plenty|fond|sick|tired|bit) of", span)
        )
        and not (text.plain[span[0] : span[1]] == "fish" and not text.has(rf"{FOOD}|\bno\b|allerg", text.around(span)))
    ]
    for (span, cuisine), refused in zip(mentions, text.polarities([span for span, _ in mentions]), strict=True):
        if _optional(text, span) or (refused and text.follows(r"\b(?:forget|drop)(?: about)?(?: the)?", span)):
            text.withdrawn.append(("cuisine", cuisine))
            text.take(span)
            continue
        text.add("avoid_cuisines" if refused else "cuisine", cuisine, span, text.around(span) if refused else span)
        if not refused and text.follows(r"\bor", span) and len(text.fields["cuisine"]) > 1:
            text.assumptions.append(f"Every cuisine in “{text.words(text.around(span))}” is planned.")
        if (
            text.has(
                r"\b(?:only|(?:every|each) (?:meal|night|day|evening)|all meals|strict\w*|nothing but)\b",
                text.around(span),
            )
            and not refused
        ):
            text.not_enforced.append(
                f"{text.words(text.around(span))} (a cuisine is promised for one meal, not for all)"
            )


def _read_features(text: Text, catalogue: Catalogue) -> None:
    """Labels of the catalogue's own stays, where they are asked of the lodging."""
    labels = catalogue.remembered(
        "features", lambda: sorted({tag for stays in catalogue.stays.values() for stay in stays for tag in stay.tags})
    )
    for label in (label for label in labels if folded(label) and folded(label) in text.unread):
        for match in text.find(rf"\b{re.escape(folded(label))}\b"):
            span = match.span()
            asked = text.has(rf"{LODGING}|{DEMAND}", text.sentence(span))
            if _optional(text, span):
                text.withdrawn.append(("stay_features", label))
                text.take(span)
            elif asked and not text.negated(span):
                text.add("stay_features", label, span, text.around(span))


def _read_transport(text: Text) -> None:
    for match in text.find(
        r"\b(?:on the ground(?! floor| level)|overland|air ?sick\w*|aerophobi\w+|flight ?(?:free|less)|no fly"
        r"|ground (?:transport\w*|travel) only|by land|could not pay me to (?:get on a plane|fly))\b"
    ):
        text.add("refusals", "flight", match.span(), text.around(match.span()))
    mentions = sorted((match.span(), mode) for mode, pattern in MODES.items() for match in text.find(pattern))
    mentions = [(span, mode) for span, mode in mentions if not _is_an_interest(text, span)]
    if len({mode for _, mode in mentions}) > 1 and text.precedes(r"(?:back|home)\b", last := mentions[-1][0]):
        first = min(span for span, _ in mentions if text.sentence(span) == text.sentence(last))
        if first != last and not any(text.negated(span) for span in (first, last)):
            text.flag((first[0], text.around(last)[1]), "a means of transport can only be required for all journeys")
            mentions = [(span, mode) for span, mode in mentions if span < first]
    chosen = []
    for (span, mode), refused in zip(mentions, text.polarities([span for span, _ in mentions]), strict=True):
        clause, words = text.around(span), text.plain[span[0] : span[1]]
        qualified = text.follows(
            r"\b(?:early|late|long|morning|night|overnight|connecting|red eye|direct|non ?stop|expensive|budget|small)",
            span,
        )
        if text.precedes(r"(?:number |no |#)?[a-z]{0,2}\d{3,}\b", span) and words in ("flight", "train", "bus"):
            text.flag(clause, "a particular service cannot be required")
            continue
        if qualified or (refused and text.precedes(NARROWED, span)):
            continue
        if refused or text.precedes(
            r"(?:free|(?:is|was|got|has) (?:been )?(?:suspended|expired|revoked|in the shop|broken))\b", span
        ):
            text.add("refusals", mode, span, clause)
        elif (
            text.has(INDIFFERENT, clause)
            or (text.has(INDIFFERENT, text.sentence(span)) and text.has(r"\bor\b", clause))
            or text.follows(r"\b(?:can|could|may)(?: \w+)?", span)
        ):
            text.withdrawn.append(("refusals", mode))
            text.take(span)
        elif words.startswith("road") or text.has(CHOSEN, clause) or text.follows(r"^|[.,!]", span):
            chosen.append((span, mode))
    refusals = text.fields.get("refusals", ())
    for span, mode in chosen:
        # "Flying out of Boston" says where from, and binds the other legs to nothing.
        passing = (
            mode == "flight"
            and text.precedes(r"(?:in |out |back |home )?(?:from|out of|to|into|in|on)\b", span)
            and not text.has(r"\b(?:only|want|prefer\w*|rather|must|insist\w*)\b", (text.around(span)[0], span[0]))
        )
        if mode in refusals or text.plain[span[0] : span[1]].startswith(("airport", "licen")):
            text.take(span)
        elif not passing or text.has(r"\bonly\b", text.around(span, SENTENCE_END)):
            text.add("only_transport", mode, span, text.around(span))
        else:
            text.take(span)
            text.assumptions.append(
                f"“{text.words(text.around(span))}” does not rule out other ways to travel; "
                "say “fly only” if it should."
            )


def _is_an_interest(text: Text, span: Span) -> bool:
    """Trains and planes are also things that people love to look at."""
    taste = (
        r"\b(?:loves?|adores?|about|into|obsessed with|fascinated by|model|old|vintage|classic|steam|toy|antique"
        r"|restor\w+|fix\w+|build\w*|collect\w*|watch\w*|used to|cable|race|sports|with (?:toy|his|her))"
    )
    if text.follows(r"\b(?:would love|like) to", span):
        return False
    past = text.has(
        r"\b(?:was|were|used to|worked|spent|flew|drove|retired|grew up|his|her|he|she|dreams?|learn\w*)\b",
        text.around(span),
    )
    refusal = text.has(
        r"\b(?:no|not|never|neither|none|nobody|afraid|terrified|scared|fear|refuses|hates|lost)\b", text.around(span)
    )
    return bool((text.follows(taste, span) or past) and not refusal) or bool(
        text.precedes(r"(?:crazy|mad|nut|buff|fan|enthusiast|museum|spott|obsess|lover|geek|nerd|show|set)", span)
    )
