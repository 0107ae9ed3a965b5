"""HiMAP: a coordinator allocates, executors plan the periods in parallel, and a monitor guards what they share."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from ..constraints import AllDifferent, Assignment, Violation
from .agents import Agent, Proposer, Question, Work, run_together
from .allocation import allocate, reallocate
from .exact import Candidate, search
from .menus import Slot
from .monitor import Monitor
from .ranking import Ranking
from .repair import finish, repair
from .result import Event, Result
from .settings import Settings
from .skeletons import Skeleton
from .tasks import FIRM, Task, split, with_firm_preferences

MOST_REALLOCATIONS = 3


@dataclass(frozen=True)
class Deficit:
    """An executor's report that it cannot meet its share."""

    agent: Agent
    violation: Violation

    def __str__(self) -> str:
        breach = self.violation.breach
        return (
            f"period {self.agent.task.group}: rule {self.violation.rule}, "
            f"kind {breach.constraint.kind}, deficit {breach.amount}"
        )


def plan_himap(skeletons: Iterable[Skeleton], settings: Settings, proposer: Proposer) -> Result:
    found, candidates = search(skeletons, settings)
    if not candidates:
        return found
    run = _Run(settings, proposer)
    with proposer.session():
        chosen = run.coordinate(candidates)
    picks = run.execute(chosen)
    return finish(found, chosen.problem, picks, list(run.agents.values()), run.trace)


class _Run:
    def __init__(self, settings: Settings, proposer: Proposer) -> None:
        self._settings, self._proposer, self._random = settings, proposer, Random(settings.seed)
        self.trace: list[Event] = []
        self.agents: dict[str, Agent] = {}  # The latest executor of each period.

    def coordinate(self, candidates: list[Candidate]) -> Candidate:
        """The proposer chooses among the feasible skeletons that are about as good as the best."""
        worst = candidates[0].loss + candidates[0].problem.objective.tolerance
        near = [candidate for candidate in candidates if candidate.loss <= worst]
        answer = 0
        if len(near) > 1 and not self._settings.limit.reached:
            slot = Slot(("skeleton",), tuple({"name": candidate.label} for candidate in near))
            question = Question(Task("coordinator", "", (slot,)), (), slot, slot.menu, 0.0)
            [answer] = self._proposer.propose([question], self._random)
        chosen = near[answer if answer in range(len(near)) else 0]
        self.trace.append(Event("coordinator", f"{chosen.label}, of {len(near)} offered"))
        return chosen

    def execute(self, chosen: Candidate) -> Assignment:
        problem, settings = with_firm_preferences(chosen.problem, chosen.picks), self._settings
        outline, reserve = allocate(problem, chosen.picks, settings)
        self.trace.append(Event("allocation", f"reserve {sum(reserve.values())}"))
        monitor, ranking = Monitor(problem), Ranking(problem)
        start, tasks = monitor.checkpoint(), split(ranking, outline, "period", reserve=reserve)
        for reallocations_left in range(MOST_REALLOCATIONS, -1, -1):
            deficits = self._run_executors(tasks, ranking, monitor)
            self.trace += [Event("deficit", str(deficit)) for deficit in deficits]
            if not deficits or not reallocations_left:
                break
            wanted = {name: pick for agent in self.agents.values() for name, pick in agent.picks.items()}
            if around := reallocate(ranking, monitor.checkpoint(), wanted, outline, settings):
                outline = around
            else:
                monitor.rollback(start)
                self.trace.append(Event("rollback", "to the start: nothing fits around the committed periods"))
            tasks = split(ranking, outline, "period", settled=monitor.checkpoint())
            self.trace.append(Event("reallocation", f"for periods {', '.join(task.group for task in tasks)}"))
        picks = dict(monitor.checkpoint())
        if len(picks) == len(problem.domains):
            return picks
        if len(picks) == len(problem.choices) and (whole := settings.solve(problem, fixed=picks).picks):
            return whole  # Only integer variables were left.
        proposed = {name: pick for agent in self.agents.values() for name, pick in agent.picks.items()}
        return repair(problem, proposed, outline, settings, self.trace)

    def _run_executors(self, tasks: list[Task], ranking: Ranking, monitor: Monitor) -> list[Deficit]:
        deficits: list[Deficit] = []
        agents = [Agent(task, ranking) for task in tasks]
        self.agents |= {agent.task.group: agent for agent in agents}
        for first in range(0, len(agents), self._settings.together):
            works = [
                self._executor(agent, monitor, deficits) for agent in agents[first : first + self._settings.together]
            ]
            with self._proposer.session():  # Ending it frees the model's cache, which speeds up the next wave.
                run_together(works, self._proposer, self._random, self._settings)
        return deficits

    def _executor(self, agent: Agent, monitor: Monitor, deficits: list[Deficit]) -> Work:
        period = f"period {agent.task.group}"
        yield from agent.draft()
        for retries_left in range(self._settings.retries, -1, -1):
            if violations := agent.violations():
                self.trace.append(Event("rejected", f"{period}: {violations[0]}"))
            elif violations := monitor.commit(agent.picks):
                kind = (
                    "collision"
                    if isinstance(violations[0].breach.constraint, AllDifferent) or violations[0].rule == FIRM
                    else "rejected"
                )
                self.trace += [Event(kind, f"{period}: {violations[0]}"), Event("rollback", f"{period}: {agent}")]
            else:
                self.trace.append(Event("commit", f"{period}: {agent}"))
                return
            if not retries_left or not (yield from agent.mend(violations[0], monitor.checkpoint())):
                deficits.append(Deficit(agent, violations[0]))
                return
