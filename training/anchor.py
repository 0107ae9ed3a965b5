"""Keep what the model knew about wishes, which no reward covers, by holding it to its own untrained answers."""

from random import Random
from typing import Any

import torch

from ..llm.chat import Chat
from ..travel import Catalogue
from ..travel.language.wishes import NO_WISH, name_of, wish_prompt
from ..travel.problem.offer import usable_places
from .policy import Tree

NAMES = 8  # In one step, under one wish or under none.
SAYINGS = ("I love {}.", "We are keen on {}.", "My friend is into {}.", "Anything to do with {} would be great.")
TOPICS = {
    "sight": "history, art, nature, science, music, sport, old buildings, animals, the sea, machines, books, views, "
    "shopping, plants, war, faith, films, playing, walking, industry",
    "restaurant": "spicy food, seafood, sweets, coffee, meat, vegetables, noodles, wine, street food, fine dining",
    "stay": "peace and quiet, luxury, the old town, a view, meeting people, plenty of space",
}


class Anchor:
    """A loss: how far the policy has moved from the base model on the text by which wishes are scored."""

    def __init__(self, catalogue: Catalogue, chat: Chat) -> None:
        self._chat = chat
        names = {
            kind: [name_of(place) for city in catalogue.cities for place in usable_places(catalogue, kind, city)]
            for kind in TOPICS
        }
        self._names = {kind: listed for kind, listed in names.items() if listed}
        self._topics = [(kind, topic) for kind in self._names for topic in TOPICS[kind].split(", ")]

    def loss(self, model: Any, random: Random) -> torch.Tensor:
        """The divergence from the base model's next token, summed over a name and averaged over the names."""
        kind, topic = random.choice(self._topics)
        wish = NO_WISH if random.random() < 0.25 else random.choice(SAYINGS).format(topic)
        prompt = self._chat.prompt(wish_prompt(wish, kind))
        names = [self._chat.continuation(f" {name}") for name in random.choices(self._names[kind], k=NAMES)]
        starts = [prompt + name[:end] for name in names for end in range(len(name))]
        with torch.no_grad(), model.disable_adapter():
            before = Tree(model).whole_logits(starts).log_softmax(-1)
        now = Tree(model).whole_logits(starts).log_softmax(-1)
        return torch.nn.functional.kl_div(now, before, reduction="sum", log_target=True) / NAMES
