"""How well places suit wishes that no column holds: by the model's scores, and by the wishes' own words."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from ...engine import SearchLimit
from ...llm import LanguageModel, Message, Prompt
from ...llm.affinity import SERVES, STRONGEST, lifts
from ..catalogues import Catalogue
from ..catalogues.records import Place
from ..phrases import one_line
from ..problem import score
from ..problem.offer import Liking, Offer, usable_places
from ..problem.rows import place_id
from ..request.request import Request
from ..search.routes import routes
from ..search.space import Space
from .lexicon import content_words, subject_of

NO_WISH = "I am visiting for a few days."
REPLIES = {
    "sight": "You would love a visit to the",
    "restaurant": "You would love a meal at",
    "stay": "You would love to stay at",
}
SPARE_CITIES, ROUTES_SCANNED = 3, 150
LONGEST_TEXT = 120  # characters of a name with its description
BY_KEYWORD, MOST_SERVING = STRONGEST, 3


def likings(
    request: Request, catalogue: Catalogue, cities: Sequence[str], scored: Sequence[str], model: LanguageModel | None
) -> tuple[dict[str, Liking], list[str]]:
    """Likings by row id, and the wishes that nothing could be found for. The model reads the `scored` cities only."""
    wants, points, serves, unmet = request.requirements, dict[str, float](), dict[str, list[str]](), list[str]()
    for wish, liked in [(one, True) for one in wants.wishes] + [(one, False) for one in wants.dislikes]:
        kind = subject_of(wish)
        places = [place for city in cities for place in usable_places(catalogue, kind, city)]
        found = affinities(wish, kind, places, model, scored, liked=liked)
        if not found.any() and (liked or not model):
            unmet.append(wish)
        served_in = dict.fromkeys(cities, 0)
        for position in np.argsort(-found, kind="stable")[: np.count_nonzero(found > 0)].tolist():
            place, affinity = places[position], float(found[position])
            key = place_id(place)
            points[key] = points.get(key, 0) + affinity * (
                score.WISH_MET if liked else -score.DISLIKE * (affinity >= SERVES)
            )
            if liked and affinity >= SERVES and served_in[place.city] < MOST_SERVING:
                served_in[place.city] += 1
                serves.setdefault(key, []).append(wish)
    return {key: Liking(round(value), tuple(serves.get(key, ()))) for key, value in points.items()}, unmet


def likeliest_cities(offer: Offer) -> list[str]:
    """The cities of the best routes, wishes aside; reading every name in a large region would take too long."""
    most, cities = offer.request.visiting_city_number + SPARE_CITIES, dict[str, None]()
    if len(offer.cities) <= most or offer.request.days == 1:
        return list(offer.cities[:most])
    space = Space(offer)
    with suppress(SearchLimit):
        for ranked in islice(routes(space.network(), space.bounds), ROUTES_SCANNED):
            cities |= dict.fromkeys(city for city, _ in ranked.route.stops)
            if len(cities) >= most:
                break
    return list(cities)[:most]


def affinities(
    wish: str,
    kind: str,
    places: Sequence[Place],
    model: LanguageModel | None,
    scored: Iterable[str],
    *,
    liked: bool = True,
) -> np.ndarray:
    """From 0 to `STRONGEST`, how much each place has to do with the wish."""
    words, found = content_words(wish), np.zeros(len(places))
    texts = [_described(place) for place in places]
    cities = set(scored)
    read = [position for position, place in enumerate(places) if place.city in cities]
    if model and read:
        topic = wish if liked else f"I love {' '.join(sorted(words, key=wish.lower().find))}."
        found[read] = _by_model(topic, kind, [name_of(places[position]) for position in read], model)
    named = [
        bool(words & (content_words(text) - content_words(place.city)))
        for text, place in zip(texts, places, strict=True)
    ]
    return np.clip(found + BY_KEYWORD * np.array(named, float), 0, STRONGEST)


def _described(place: Place) -> str:
    return one_line(f"{place.name}, {place.description}" if place.description else place.name)


def name_of(place: Place) -> str:
    """A place as the model reads it."""
    return _described(place)[:LONGEST_TEXT]


def wish_prompt(wish: str, kind: str) -> Prompt:
    return Prompt(
        (Message("system", "You are a travel guide."), Message("user", f"{one_line(wish)} Where should we go?")),
        REPLIES[kind],
    )


def _by_model(wish: str, kind: str, texts: list[str], model: LanguageModel) -> np.ndarray:
    def question(text: str) -> str:
        return f'A traveller says: "{one_line(wish)}" Is "{text}" just the place for that?'

    return lifts(model, wish_prompt(wish, kind), wish_prompt(NO_WISH, kind), question, texts)
