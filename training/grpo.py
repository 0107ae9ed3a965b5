"""TRL's GRPO trainer, with rollouts by the planner's own agents.

An episode's completion is the tokens taken at its forks, and their probabilities are among the tokens allowed there.
Advantages, loss, optimiser and checkpoints are TRL's.
"""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from random import Random
from typing import Any

import torch
from datasets import Dataset
from trl.trainer.grpo_trainer import GRPOTrainer

from ..engine import Answer, Question, Settings, Task, Wording
from ..engine.agents import Agent, Team
from ..engine.proposers import answer_line, ask
from ..llm import Message, Prompt
from ..llm.chat import Chat
from ..llm.context import Tokens
from .exercises import Exercise
from .policy import Policy, Step
from .rewards import REWARDS

Steps = list[Step]


class _Rollout:
    """A proposer that notes every fork under the task whose agent met it."""

    def __init__(self, policy: Policy, wordings: dict[Task, Wording]) -> None:
        self._policy, self._wordings = policy, wordings
        self.steps: dict[Task, Steps] = defaultdict(list)

    def session(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        answers = self._policy.choose([ask(one, self._wordings[one.task]) for one in questions], random)
        for question, steps in zip(questions, self._policy.steps, strict=True):
            self.steps[question.task] += steps
        return answers


class PlannerTrainer(GRPOTrainer):
    def __init__(self, exercises: Sequence[Exercise], chat: Chat, **arguments: Any) -> None:
        self._exercises, self._chat = {one.messages: one for one in exercises}, chat
        self._episodes: dict[Tokens, Steps] = {}  # By prompt and completion, since TRL shuffles a batch.
        dataset = Dataset.from_list([one.row() for one in exercises])
        rewards: list[Any] = [*REWARDS]
        super().__init__(train_dataset=dataset, reward_funcs=rewards, rollout_func=self._roll_out, **arguments)

    def _roll_out(self, prompts: list[Any], _: GRPOTrainer) -> dict[str, Any]:
        exercises = [self._exercises[tuple(Message(**message) for message in prompt)] for prompt in prompts]
        # Each episode gets a copy of its task, which is what tells their questions apart.
        agents = [Agent(replace(one.task), temperature=self.temperature) for one in exercises]
        wordings = {agent.task: one.wording for agent, one in zip(agents, exercises, strict=True)}
        rollout = _Rollout(Policy(self.accelerator.unwrap_model(self.model), self._chat), wordings)
        seed = int(torch.randint(2**31, ()))  # A checkpoint holds torch's generator, so a resumed run draws the same.
        Team(Settings(seed=seed), rollout).run(agent.draft() for agent in agents)
        starts = [self._chat.prompt(Prompt(one.messages)) for one in exercises]
        episodes = [rollout.steps[agent.task] for agent in agents]
        taken = [tuple(step.token for step in steps) for steps in episodes]
        self._episodes = {start + tokens: steps for start, tokens, steps in zip(starts, taken, episodes, strict=True)}
        answers = [_answer(agent, wordings[agent.task]) for agent in agents]
        return {
            "prompt_ids": [*map(list, starts)],
            "completion_ids": [*map(list, taken)],
            "logprobs": None,
            "answer": answers,
        }

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: torch.Tensor, attention_mask: torch.Tensor, logits_to_keep: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        episodes = [
            self._episodes[tuple(row[kept.bool()].tolist())]
            for row, kept in zip(input_ids, attention_mask, strict=True)
        ]
        self._episodes = {}  # Each rollout serves one update, so its logits are the current policy's.
        chosen, entropies = (torch.zeros((len(episodes), logits_to_keep), device=input_ids.device) for _ in range(2))
        for row, steps in enumerate(episodes):
            for column, step in enumerate(steps):
                logs = (step.logits / self.temperature).log_softmax(0)
                chosen[row, column] = logs[step.position]
                entropies[row, column] = -(logs.exp() * logs).sum().detach()
        return chosen, entropies, None

    def _send_telemetry(self) -> None:
        """Planloom reports to nobody."""


def _answer(agent: Agent, wording: Wording) -> str:
    answers = (turn for turn in agent.history if isinstance(turn, Answer) and len(turn.slot.menu) > 1)
    return "".join(answer_line(agent.task, answer, wording) for answer in answers)
