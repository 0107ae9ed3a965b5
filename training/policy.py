"""The model in training, as the planner sees any model: it is held to spelling options that exist.

The answers to one prompt share nearly all of their tokens. They are laid out as a tree, so each is computed once,
and the gradient flows back through that same computation.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

import torch
from transformers import DynamicCache

from ..llm import Ask
from ..llm.chat import Chat
from ..llm.spelling import Fork, sample, spell
from ..llm.tokens import Tokens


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
        states = self._states_after([fork.tokens for fork in forks])
        return [self._head.weight[fork.allowed] @ state for fork, state in zip(forks, states, strict=True)]

    def whole_logits(self, sequences: Sequence[Tokens]) -> torch.Tensor:
        """After each sequence, the logits of every token."""
        return self._head(torch.stack(self._states_after(sequences)))

    def _states_after(self, sequences: Sequence[Tokens]) -> list[torch.Tensor]:
        ends = [self._insert(tokens) for tokens in sequences]
        if new := list(self._nodes)[len(self._states) :]:
            self._compute(new)
        return [self._states[end] for end in ends]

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
    """A token taken at a fork, with its log-probability under the policy and under the sampling."""

    token: int
    logprob: torch.Tensor
    sampled_logprob: float


@torch.enable_grad()
def roll_out(model: Any, chat: Chat, asks: Sequence[Ask], random: Random) -> tuple[list[int], list[list[Step]]]:
    """For each ask, the option that it spelled and the steps on the way."""
    tree, episodes = Tree(model), [list[Step]() for _ in asks]

    def decide(forks: list[Fork]) -> list[int]:
        for fork, logits in zip(forks, tree.logits(forks), strict=True):
            logs = logits.log_softmax(0)
            plain = logs.detach().cpu()
            # A small model copies the first row with near certainty, so plain sampling would try nothing else.
            # Here a token's chance falls as 1 / its gap to the best, not exponentially.
            flattened = torch.asinh(plain - plain.max()).log_softmax(0)
            at = sample(flattened.numpy(), 1.0, random)
            episodes[fork.ask].append(Step(fork.allowed[at], logs[at], float(flattened[at])))
        return [episodes[fork.ask][-1].token for fork in forks]

    options = [list(map(chat.continuation, ask.options)) for ask in asks]
    return spell([chat.prompt(ask.prompt) for ask in asks], options, decide), episodes
