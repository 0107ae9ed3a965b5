"""TRL's GRPO trainer, with rollouts that are held to the planner's options.

An answer's completion is the tokens taken at its forks, and their probabilities are among the tokens allowed there.
Rewards, advantages, optimiser and checkpoints are TRL's, through its public hooks: `rollout_func` and `compute_loss`.
"""

from collections.abc import Sequence
from math import exp
from random import Random
from typing import Any

import torch
from datasets import Dataset
from trl.trainer.grpo_trainer import GRPOTrainer

from ..llm import Message
from ..llm.chat import Chat
from ..llm.tokens import Tokens
from .anchor import Anchor
from .exercises import Exercise
from .policy import Step, roll_out
from .rewards import REWARDS, SPELLED

ANCHOR_WEIGHT = 0.05


class PlannerTrainer(GRPOTrainer):
    """Each rollout serves one update, so the log-probabilities that it computed are the current policy's."""

    def __init__(self, exercises: Sequence[Exercise], chat: Chat, anchor: Anchor, **arguments: Any) -> None:
        by_prompt = {(one.ask.prompt.messages, one.ask.prompt.reply): one for one in exercises}
        self._asks, self._chat = {prompt: one.ask for prompt, one in by_prompt.items()}, chat
        self._anchor = anchor
        self._episodes: dict[Tokens, list[Step]] = {}  # By prompt and completion, since TRL shuffles a batch.
        dataset = Dataset.from_list([one.row() for one in by_prompt.values()])
        rewards: list[Any] = [*REWARDS]
        super().__init__(train_dataset=dataset, reward_funcs=rewards, rollout_func=self._roll_out, **arguments)

    def _roll_out(self, prompts: list[Any], _: GRPOTrainer) -> dict[str, Any]:
        asks = [self._asks[tuple(Message(**one) for one in chat), reply["content"]] for *chat, reply in prompts]
        answers, episodes = roll_out(self.accelerator.unwrap_model(self.model), self._chat, asks, _random())
        starts = [self._chat.prompt(ask.prompt) for ask in asks]
        taken = [tuple(step.token for step in steps) for steps in episodes]
        self._episodes = {start + tokens: steps for start, tokens, steps in zip(starts, taken, episodes, strict=True)}
        return {
            "prompt_ids": [*map(list, starts)],
            "completion_ids": [*map(list, taken)],
            "logprobs": None,
            SPELLED: [ask.options[answer] for ask, answer in zip(asks, answers, strict=True)],
        }

    def compute_loss(self, model: Any, inputs: Any, *_: Any, **__: Any) -> Any:  # type: ignore[override]
        """GRPO's loss, which for fresh rollouts is the policy gradient over their tokens, and the anchor's."""
        tokens, masks = (
            torch.cat([inputs[f"prompt_{part}"], inputs[f"completion_{part}"]], 1) for part in ("ids", "mask")
        )
        gains = []
        for row, mask, advantage in zip(tokens, masks, inputs["advantages"].tolist(), strict=True):
            steps = self._episodes[tuple(row[mask.bool()].tolist())]
            # A bad answer counts only as far as the policy itself would give it, or it would be pushed down for ever.
            gap = sum(step.logprob.item() - step.sampled_logprob for step in steps)
            gains += [max(advantage, advantage * exp(min(gap, 0))) * step.logprob for step in steps]
        drift = self._anchor.loss(self.accelerator.unwrap_model(model), _random())
        return ANCHOR_WEIGHT * drift - torch.stack(gains).mean()


def _random() -> Random:
    return Random(int(torch.randint(2**31, ())))  # A checkpoint holds torch's generator.
