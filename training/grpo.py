"""TRL's GRPO trainer, with rollouts that are held to the planner's options.

An answer's completion is the tokens taken at its forks, and their probabilities are among the tokens allowed there.
Advantages, loss, optimiser and checkpoints are TRL's.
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
from ..llm.context import Tokens
from .exercises import Exercise
from .policy import Step, roll_out
from .rewards import REWARDS, SPELLED


class PlannerTrainer(GRPOTrainer):
    """Each rollout serves one update, so the log-probabilities that it computed are the current policy's."""

    def __init__(self, exercises: Sequence[Exercise], chat: Chat, **arguments: Any) -> None:
        by_prompt = {(one.ask.prompt.messages, one.ask.prompt.reply): one for one in exercises}
        self._asks, self._chat = {prompt: one.ask for prompt, one in by_prompt.items()}, chat
        self._episodes: dict[Tokens, list[Step]] = {}  # By prompt and completion, since TRL shuffles a batch.
        dataset = Dataset.from_list([one.row() for one in by_prompt.values()])
        rewards: list[Any] = [*REWARDS]
        super().__init__(train_dataset=dataset, reward_funcs=rewards, rollout_func=self._roll_out, **arguments)

    def _roll_out(self, prompts: list[Any], _: GRPOTrainer) -> dict[str, Any]:
        asks = [self._asks[tuple(Message(**one) for one in chat), reply["content"]] for *chat, reply in prompts]
        random = Random(int(torch.randint(2**31, ())))  # A checkpoint holds torch's generator.
        answers, episodes = roll_out(self.accelerator.unwrap_model(self.model), self._chat, asks, random)
        starts = [self._chat.prompt(ask.prompt) for ask in asks]
        taken = [tuple(step.token for step in steps) for steps in episodes]
        self._episodes = {start + tokens: steps for start, tokens, steps in zip(starts, taken, episodes, strict=True)}
        return {
            "prompt_ids": [*map(list, starts)],
            "completion_ids": [*map(list, taken)],
            "logprobs": None,
            SPELLED: [ask.options[answer] for ask, answer in zip(asks, answers, strict=True)],
        }

    def _episodes_in(self, tokens: torch.Tensor, mask: torch.Tensor) -> list[list[Step]]:
        return [self._episodes[tuple(row[kept.bool()].tolist())] for row, kept in zip(tokens, mask, strict=True)]

    def compute_loss(self, model: Any, inputs: Any, *arguments: Any, **named: Any) -> Any:  # type: ignore[override]
        """A bad answer counts only as far as the policy itself would give it, or it would be pushed down for ever."""
        whole = (torch.cat([inputs[f"prompt_{part}"], inputs[f"completion_{part}"]], 1) for part in ("ids", "mask"))
        gaps = (sum(one.logprob.item() - one.sampled_logprob for one in steps) for steps in self._episodes_in(*whole))
        advantages = inputs["advantages"]
        tapered = advantages * advantages.new_tensor([exp(min(gap, 0)) for gap in gaps])
        return super().compute_loss(model, inputs | {"advantages": advantages.maximum(tapered)}, *arguments, **named)

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: torch.Tensor, attention_mask: torch.Tensor, logits_to_keep: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        logprobs, entropies = (torch.zeros((len(input_ids), logits_to_keep), device=input_ids.device) for _ in range(2))
        for row, steps in enumerate(self._episodes_in(input_ids, attention_mask)):
            for column, step in enumerate(steps):
                logprobs[row, column], entropies[row, column] = step.logprob, step.entropy
        return logprobs, entropies, None

    def _send_telemetry(self) -> None:
        """Planloom reports to nobody."""
