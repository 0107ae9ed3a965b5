"""DPPM: decompose by aspect, plan each in parallel, verify and refine, then merge (Lu et al., 2025)."""

from collections.abc import Iterable
from random import Random

from .agents import Agent, Proposer, Work, run_together
from .exact import search
from .merge import Merge
from .ranking import Ranking
from .repair import finish, repair
from .result import Event, Result
from .settings import Settings
from .skeletons import Skeleton
from .tasks import Task, split, with_firm_preferences


def plan_dppm(skeletons: Iterable[Skeleton], settings: Settings, proposer: Proposer) -> Result:
    found, candidates = search(skeletons, settings)
    if not candidates:
        return found
    outline, trace = candidates[0].picks, list[Event]()
    problem = with_firm_preferences(candidates[0].problem, outline)
    ranking = Ranking(problem)
    order = {aspect: position for position, aspect in enumerate(settings.merge_order)}
    tasks = sorted(split(ranking, outline, "aspect"), key=lambda task: order.get(task.group, len(order)))
    temperatures = [0.0] + [settings.temperature] * (settings.subplans - 1)
    agents = {task: [Agent(task, ranking, temperature) for temperature in temperatures] for task in tasks}
    accepted: dict[Task, list[Agent]] = {task: [] for task in tasks}
    works = [_subplan(agent, accepted[task], settings.rounds, trace) for task in tasks for agent in agents[task]]
    with proposer.session():
        run_together(works, proposer, Random(settings.seed), settings)

    offered = [accepted[task] or agents[task] for task in tasks]
    merge = Merge(problem, [[agent.picks for agent in group] for group in offered], settings)
    trace += merge.events()
    if (picks := merge.best) is None:
        firsts = {name: pick for group in offered for name, pick in group[0].picks.items()}
        picks = repair(problem, firsts, outline, settings, trace)
    merged = [next((agent for agent in group if agent.picks.items() <= picks.items()), group[0]) for group in offered]
    return finish(found, candidates[0].problem, picks, merged, trace)


def _subplan(agent: Agent, accepted: list[Agent], rounds: int, trace: list[Event]) -> Work:
    """Draft a subplan, refine it while it breaks a rule or repeats another, and add it to `accepted`."""
    aspect = agent.task.group
    yield from agent.draft()
    for rounds_left in range(rounds, -1, -1):
        others = [other.picks for other in accepted]
        violations = agent.violations()
        if not violations and agent.picks not in others:
            accepted.append(agent)
            trace.append(Event("subplan", f"{aspect}: {agent}"))
            return
        if violations:
            trace.append(Event("rejected", f"{aspect}: {agent} ({violations[0]})"))
        if not rounds_left or not (yield from agent.mend(violations[0]) if violations else agent.vary(others)):
            return
