"""Turn agents' picks into a checked result, mending them with the solver where they do not fit together."""

from collections.abc import Sequence
from dataclasses import replace

from ..constraints import Assignment, Problem
from ..encoders import Status, check, loss
from .agents import Agent, credit
from .ranking import spent
from .result import Event, Result, Share
from .settings import Settings


def repair(
    problem: Problem, proposed: Assignment, outline: Assignment, settings: Settings, trace: list[Event]
) -> Assignment:
    """The valid plan that keeps most of `proposed`; the outline, if the solver runs out of work."""
    picks = settings.solve(problem, keep=proposed, hint=outline).picks or outline
    changed = [name for name, pick in proposed.items() if picks[name] != pick]
    trace.append(Event("repair", f"the solver changed {', '.join(changed) or 'nothing'}"))
    return picks


def finish(search: Result, problem: Problem, picks: Assignment, agents: Sequence[Agent], trace: list[Event]) -> Result:
    """The result of `search`, with the agents' plan in place of its own."""
    verdict = check(problem.rules, picks)
    if verdict.violations or verdict.undecided:
        raise RuntimeError(f"A planner's answer fails our checker: {verdict}")
    value = loss(problem.objective, picks)
    optimal = search.bound is not None and value <= search.bound
    shares = (
        Share(rule, agent.task.group, allowance.at_most or 0, spent(allowance, picks))
        for agent in agents
        for rule, allowance in agent.task.allowances
    )
    return replace(
        search,
        status=Status.OPTIMAL if optimal else Status.FEASIBLE,
        picks=picks,
        problem=problem,
        loss=value,
        stopped="search complete" if optimal else "the agents' plan is valid",
        credit=credit(agents, picks),
        shares=tuple(shares),
        trace=(*search.trace, *trace),
    )
