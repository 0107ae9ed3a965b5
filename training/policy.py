"""The model in training, as the planner sees any model: it is held to spelling options that exist.

The answers to one prompt share nearly all of their tokens. They are laid out as a tree, so each is computed once,
and the gradient flows back through that same computation.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from random import Random
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from ..llm import Ask, Usage
from ..llm.chat import Chat
from ..llm.context import Tokens
from ..llm.spelling import Fork, sample, spell


class Tree:
    """Token sequences with their common starts merged. A token attends to those before it on its own branch."""

    def __init__(self, model: Any) -> None:
        self._body, self._head = model.get_decoder(), model.get_output_embeddings()
        self._cache = DynamicCache(config=model.config)
        self._nodes: dict[tuple[int, int], int] = {}  # By parent and token.
        self._sees = torch.zeros((0, 0), dtype=torch.bool)
        self._states: list[torch.Tensor] = []

    def logits(self, forks: Sequence[Fork]) -> list[torch.Tensor]:
        """At each fork, the logits of its allowed tokens."""
        ends = [self._insert(fork.tokens) for fork in forks]
        if new := list(self._nodes)[len(self._states) :]:
            self._compute(new)
        weights = self._head.weight
        return [weights[fork.allowed] @ self._states[end] for fork, end in zip(forks, ends, strict=True)]

    def _insert(self, tokens: Tokens) -> int:
        node = -1
        for token in tokens:
            node = self._nodes.setdefault((node, token), len(self._nodes))
        return node

    def _compute(self, new: list[tuple[int, int]]) -> None:
        known, device = len(self._states), self._head.weight.device
        sees = self._sees = torch.nn.functional.pad(self._sees, (0, len(new), 0, len(new)))
        for node, (parent, _) in enumerate(new, known):
            if parent >= 0:
                sees[node] = sees[parent]
            sees[node, node] = True
        output = self._body(
            input_ids=torch.tensor([[token for _, token in new]], device=device),
            position_ids=(sees[None, known:].sum(-1) - 1).to(device),
            attention_mask=sees[None, None, known:].to(device),
            cache=self._cache,
            use_cache=True,
        )
        self._states += output.last_hidden_state[0].unbind()


class Step(NamedTuple):
    """A fork: the token taken, its position among those allowed, and their logits."""

    token: int
    position: int
    logits: torch.Tensor


def _heavy_tailed(logits: torch.Tensor) -> torch.Tensor:
    """Logits in the same order, under which a token's chance falls as 1 / its gap to the best, not exponentially.

    A small model copies the first row with near certainty, so plain sampling gives equal answers and no gradient.
    The gradient passes through unchanged.
    """
    plain = logits.detach()
    return logits - plain + torch.asinh(plain - plain.max())


class Policy:
    """A `LanguageModel` for one round of rollouts. `steps` holds those of each of the latest asks."""

    def __init__(self, model: Any, chat: Chat) -> None:
        self.name, self.usage = "the policy", Usage()
        self._tree, self._chat = Tree(model), chat
        self.steps: list[list[Step]] = []

    def session(self) -> AbstractContextManager[None]:
        return nullcontext()

    @torch.enable_grad()
    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        self.steps = [[] for _ in asks]

        def decide(forks: list[Fork]) -> list[int]:
            for fork, logits in zip(forks, self._tree.logits(forks), strict=True):
                logits = _heavy_tailed(logits)
                position = sample(logits.detach().cpu().numpy(), asks[fork.ask].temperature, random)
                self.steps[fork.ask].append(Step(fork.allowed[position], position, logits))
            return [self.steps[fork.ask][-1].token for fork in forks]

        options = [list(map(self._chat.continuation, ask.options)) for ask in asks]
        return spell([self._chat.prompt(ask.prompt) for ask in asks], options, decide)
