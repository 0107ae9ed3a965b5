"""The rows that an agent is shown for each of its choices. Hopeless ones never reach it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from ...constraints import AllDifferent, Assignment, Cover, Linear, Problem, Row, RunLength
from ...encoders import breaches
from ..search.ranking import Ranking, is_total, spent, upper_limits

Run = tuple[str, ...]

CONSIDERED = 200  # The best rows of a long table, among which near-equals are looked for.
SPARES = 2  # Rows on a menu beyond the outline's. Each one costs prompt tokens.


@dataclass(frozen=True, eq=False)
class Slot:
    """One question: a choice, or a run of choices that take the same row. `menu` is best first."""

    names: tuple[str, ...]
    menu: tuple[Row, ...]
    options: int = 0  # How many rows the rules allow, before the menu is cut.
    pruned: bool = True  # If not, the menu may hold rows that break a rule.

    def taking(self, row: Row) -> dict[str, Row]:
        return dict.fromkeys(self.names, row)


def runs_in(problem: Problem, outline: Assignment) -> list[Run]:
    """Every choice, alone or in the run that it forms in the outline under a run-length constraint."""
    run_of: dict[str, Run] = {}
    for constraint in (one for rule in problem.rules for one in rule.constraints if isinstance(one, RunLength)):
        for row, names in groupby(constraint.choices, outline.get):
            if row is not None and run_of.keys().isdisjoint(run := tuple(names)):
                run_of |= dict.fromkeys(run, run)
    in_time_order = sorted(problem.choice, key=lambda name: problem.choice[name].period)
    return list(dict.fromkeys(run_of.get(name, (name,)) for name in in_time_order))


class WholeMenus:
    """With pruning off, every row of a table is shown, in the objective's order."""

    def __init__(self, ranking: Ranking) -> None:
        self._ranking = ranking
        self._menus: dict[int, tuple[Row, ...]] = {}

    def slots(self, runs: list[Run]) -> tuple[Slot, ...]:
        return tuple(Slot(run, menu := self._menu(run[0]), len(menu), pruned=False) for run in runs)

    def _menu(self, name: str) -> tuple[Row, ...]:
        table = self._ranking.problem.choice[name].table
        if id(table) not in self._menus:
            self._menus[id(table)] = tuple(sorted(table.rows, key=lambda row: self._ranking.own_loss(name, row)))
        return self._menus[id(table)]


class Menus:
    def __init__(self, ranking: Ranking, outline: Assignment) -> None:
        self._ranking, self._problem, self._outline = ranking, ranking.problem, outline
        self._slack = [
            (limit, (limit.at_most or 0) - spent(limit, outline)) for _, limit in upper_limits(self._problem)
        ]
        self._dealt = Counter[frozenset[int]]()

    def slots(self, runs: list[Run]) -> tuple[Slot, ...]:
        """One task's slots. Those that could take the same rows share a menu: the outline's rows, and spares."""
        fitting = {run: self._fitting(run) for run in runs}
        options = {run: self._affordable(run, rows) for run, rows in fitting.items()}
        rivals: dict[frozenset[int], list[Run]] = defaultdict(list)
        for run, rows in fitting.items():
            rivals[frozenset(map(id, rows))].append(run)
        slots = {}
        for among, sharing in rivals.items():
            outlined, affordable = (
                [self._outline[run[0]] for run in sharing],
                max((options[run] for run in sharing), key=len),
            )
            spares = self._spares(sharing[-1][0], outlined, affordable, self._dealt[among])
            self._dealt[among] += 1
            menu = tuple(row for row in fitting[sharing[-1]] if row in outlined or row in spares)
            slots |= {run: Slot(run, menu, len(options[run])) for run in sharing}
        return tuple(slots[run] for run in runs)

    def _fitting(self, run: Run) -> list[Row]:
        """The rows that could replace the outline's in `run`, if totals and repeats are left aside."""
        touching = {id(one): one for name in run for one in self._problem.constraints_on[name]}.values()
        checks = [one for one in touching if not is_total(one) and not isinstance(one, AllDifferent)]
        others = {id(table := self._problem.choice[name].table): table for name in run[1:]}
        others.pop(id(self._problem.choice[run[0]].table), None)
        trial, rows = dict(self._outline), []
        ranked, outlined = self._ranking.options(run[0]), set(map(id, self._outline.values()))
        for _, row in (*ranked[:CONSIDERED], *(one for one in ranked[CONSIDERED:] if id(one[1]) in outlined)):
            self._ranking.limit.check()
            if row is not None and all(row in table.rows for table in others.values()):
                trial.update(dict.fromkeys(run, row))
                if not any(breaches(constraint, trial) for constraint in checks):
                    rows.append(row)
        return rows

    def _affordable(self, run: Run, rows: list[Row]) -> list[Row]:
        for limit, slack in self._slack:
            self._ranking.limit.check()
            part = Linear(tuple(term for term in limit.terms if term.name in run))
            room = slack + spent(part, self._outline)
            rows = [row for row in rows if spent(part, dict.fromkeys(run, row)) <= room]
        return rows

    def _spares(self, name: str, outlined: list[Row], rows: list[Row], turn: int) -> list[Row]:
        """The next best rows that the outline leaves free. Each `turn` starts one further on, so that fewer collide."""
        self._ranking.limit.check()
        touching = self._problem.constraints_on[name]
        for distinct in (one for one in touching if isinstance(one, AllDifferent)):
            taken = {
                row[distinct.column] for other in distinct.choices if other != name and (row := self._outline[other])
            }
            rows = [row for row in rows if row[distinct.column] not in taken]
        own_loss, tolerance = self._ranking.own_loss, self._problem.objective.tolerance
        worst = max(own_loss(name, row) for row in outlined)
        free = [row for row in rows if row not in outlined and round(own_loss(name, row) - worst) <= tolerance]
        # Rows that cover what the outline's rows do come first, so that a cover still leaves a choice.
        covers = (one for one in touching if isinstance(one, Cover))
        if owed := [(one, value) for one in covers for row in outlined for value in one.covered_by(row)]:
            return sorted(free, key=lambda row: -sum(value in one.covered_by(row) for one, value in owed))[:SPARES]
        return [free[(turn + step) % len(free)] for step in range(SPARES) if free]
