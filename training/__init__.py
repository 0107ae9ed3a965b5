"""Rewards for any trainer, and GRPO training of one policy for all roles. Only `train` needs torch."""

from .exercises import exercises
from .rewards import LOWEST, REWARDS, budget_reward, rule_reward, taste_reward, validity_reward

__all__ = ["LOWEST", "REWARDS", "budget_reward", "exercises", "rule_reward", "taste_reward", "validity_reward"]
