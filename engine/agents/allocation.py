"""Allocation: each task's share of the limits, solved before any agent runs."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

from ...constraints import Assignment, Linear, Objective, Problem, Rule
from ..search.exact import solve_within
from ..search.ranking import Ranking, spent, upper_limits
from ..search.shortlist import shortlist
from ..settings import Settings
from .tasks import Divide, Task


def wanted_reserves(problem: Problem, settings: Settings) -> dict[Linear, int]:
    return {limit: int(abs(limit.at_most or 0) * settings.reserve) for _, limit in upper_limits(problem)}


def outlined_shares(outline: Assignment, reserve: Mapping[Linear, int] | None = None) -> Divide:
    """Each task gets what the outline spends on it, and the slack in proportion to what its menus could use."""

    def divide(rule: str, limit: Linear, sums: dict[Task, Linear]) -> dict[Task, Linear]:
        headroom = {task: task.most(part) - spent(part, outline) for task, part in sums.items()}
        wanted = sum(headroom.values())
        slack = min(max((limit.at_most or 0) - (reserve or {}).get(limit, 0) - spent(limit, outline), 0), wanted)
        return {
            task: replace(part, at_most=spent(part, outline) + slack * headroom[task] // max(wanted, 1))
            for task, part in sums.items()
        }

    return divide


def each_the_whole(rule: str, limit: Linear, sums: dict[Task, Linear]) -> dict[Task, Linear]:
    return {task: replace(part, at_most=limit.at_most) for task, part in sums.items() if task.most(part)}


def allocate(problem: Problem, plan: Assignment, settings: Settings) -> tuple[Assignment, dict[Linear, int]]:
    """The best outline that leaves a reserve in each limit, and those reserves.

    The outline's spending in a period is that period's least allowance, so the allowances are proved sufficient
    together. A reserve takes at most half of the slack above the thriftiest plan.
    """
    reserves = {}
    for limit, wanted in wanted_reserves(problem, settings).items():
        ceiling = limit.at_most or 0
        if ceiling - spent(limit, plan) < wanted:
            thriftiest = solve_within(replace(problem, objective=Objective(limit.terms)), replace(settings, compare=1))
            least = min(spent(limit, plan), inf if thriftiest.loss is None else thriftiest.loss)
            wanted = min(wanted, int(ceiling - least) // 2)
        reserves[limit] = wanted
    tightened = {limit: replace(limit, at_most=(limit.at_most or 0) - held) for limit, held in reserves.items()}
    if any(spent(limit, plan) > (tight.at_most or 0) for limit, tight in tightened.items()):
        rules = (Rule(rule.name, tuple(tightened.get(one, one) for one in rule.constraints)) for rule in problem.rules)  # type: ignore[arg-type]
        plan = solve_within(replace(problem, rules=tuple(rules)), settings).picks or plan
    return plan, {limit: min(held, (limit.at_most or 0) - spent(limit, plan)) for limit, held in reserves.items()}


def reallocate(
    ranking: Ranking, committed: Assignment, wanted: Assignment, outline: Assignment, settings: Settings
) -> Assignment | None:
    """A new outline around the committed picks, as near to `wanted` as the rules allow, with the reserve released."""
    problem = ranking.problem
    options = shortlist(problem, [(ranking, wanted), (ranking, outline)])
    return settings.solve(problem, fixed=committed, restricted=options, keep=wanted).picks
