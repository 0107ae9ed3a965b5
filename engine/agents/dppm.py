"""DPPM: decompose by aspect, plan each in parallel, verify and refine, then merge (Lu et al., 2025)."""

from dataclasses import replace

from ...constraints import Problem
from ..result import Event, Result
from ..search.exact import Candidate
from ..search.ranking import Ranking
from ..settings import Settings
from .agent import Agent, picks_of
from .agent_merge import merge_by_agents
from .allocation import each_the_whole, outlined_shares
from .coordinator import choose_skeleton
from .merge import Merge
from .questions import Proposer, Work
from .repair import finish, no_worse, settle
from .tasks import Task, split, with_firm_preferences
from .team import Team


def plan_dppm(found: Result, candidates: list[Candidate], settings: Settings, proposer: Proposer) -> Result:
    team, method = Team(settings, proposer), settings.method
    start = candidates[0] if method.pruning else choose_skeleton(candidates, team)
    problem = with_firm_preferences(start.problem, start.picks) if method.pruning else start.problem
    ranking = Ranking(problem, limit=settings.limit)
    temperatures = [team.temperature] + [settings.temperature] * (settings.subplans - 1) * method.product
    agents = {
        task: [team.agent(task, ranking, one) for one in temperatures] for task in _tasks(ranking, start, settings)
    }
    accepted: dict[Task, list[Agent]] = {task: [] for task in agents}
    with proposer.session():
        team.run(_subplan(agent, accepted[task], team) for task, group in agents.items() for agent in group)
        offered = [accepted[task] or group for task, group in agents.items()]
        merged = (
            _merge_by_solver(problem, offered, team) if method.solver_merge else merge_by_agents(problem, offered, team)
        )
    picks = no_worse(problem, settle(problem, picks_of(merged), start, team), start, candidates[0], team)
    return finish(found, start, picks, merged, team)


def _tasks(ranking: Ranking, start: Candidate, settings: Settings) -> list[Task]:
    method = settings.method
    divide = outlined_shares(start.picks) if method.solver_allocation and start.valid else each_the_whole
    tasks = split(ranking, start, "aspect", divide if method.global_instruction else None, pruned=method.pruning)
    order = {aspect: position for position, aspect in enumerate(settings.merge_order)}
    tasks.sort(key=lambda task: order.get(task.group, len(order)))
    return tasks if method.global_instruction else [replace(task, knows_of_others=False) for task in tasks]


def _subplan(agent: Agent, accepted: list[Agent], team: Team) -> Work:
    """Draft a subplan, refine it while it breaks a rule or repeats another, and add it to `accepted`."""
    aspect = agent.task.group
    yield from agent.draft()
    for rounds_left in range(team.settings.rounds, -1, -1):
        others = [other.picks for other in accepted]
        violations = agent.violations() if team.settings.method.verification else ()
        if not violations and agent.picks not in others:
            accepted.append(agent)
            team.trace.append(Event("subplan", f"{aspect}: {agent}"))
            return
        if violations:
            team.trace.append(Event("rejected", f"{aspect}: {agent} ({violations[0]})"))
        if not rounds_left or not (yield from agent.mend(violations[0]) if violations else agent.vary(others)):
            return


def _merge_by_solver(problem: Problem, offered: list[list[Agent]], team: Team) -> list[Agent]:
    """The best valid combination; failing that, each aspect's first subplan."""
    merge = Merge(problem, [[agent.picks for agent in group] for group in offered], team.settings)
    team.trace += merge.events()
    best = (merge.best or {}).items()
    return [next((agent for agent in group if agent.picks.items() <= best), group[0]) for group in offered]
