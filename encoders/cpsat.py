"""Solve a formula with CP-SAT."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from math import ceil, isfinite
from time import monotonic

# The helper is what cp_model wraps. That imports pandas, and takes five times as long (benchmarks/embedding.py).
from ortools.sat.python import cp_model_helper as sat

from .formula import Answer, Formula, OnValues, Weights, worth
from .limit import Limit, OutOfTime

UNLIMITED = 2**62
PARTS_AT_ONCE = 2000
LARGE, HEURISTIC_WORK = 1000, 0.5  # Variables, and units of work.
# CP-SAT does not look at the clock while it copies, checks or frees a model, which takes this many times our writing.
UNINTERRUPTED = 1.0


class _Reporter(sat.SolutionCallback):
    def __init__(self, report: OnValues) -> None:
        super().__init__()
        self._report, self.failure = report, None

    def OnSolutionCallback(self) -> None:
        try:
            self._report(list(self.Response().solution), ceil(self.BestObjectiveBound() - 0.5))
        except BaseException as error:  # It cannot pass through the solver's threads.
            self.failure = error
            self.StopSearch()


def solve(formula: Formula, limit: Limit, seed: int, report: OnValues | None = None) -> Answer:
    """A lone worker has no heuristics beside it, so on a large formula it runs them first."""
    if limit.workers > 1 or limit.work < 1 or formula.hints or formula.assumptions or len(formula.ranges) < LARGE:
        return _solve(formula, limit, seed, report)
    first = _solve(formula, replace(limit, work=HEURISTIC_WORK), seed, report, heuristics_only=True)
    if first.finished:
        return first
    second = _solve(formula, limit, seed, report)
    found = [one.values for one in (second, first) if one.values is not None]
    return second._replace(values=min(found, key=lambda values: worth(formula.objective, values), default=None))


def _solve(
    formula: Formula, limit: Limit, seed: int, report: OnValues | None, *, heuristics_only: bool = False
) -> Answer:
    began, model = monotonic(), sat.CpModelProto()
    try:
        # Written as text, since one parse is quicker than thousands of calls into the library.
        for parts in batched(_parts(formula, limit), PARTS_AT_ONCE, strict=False):
            limit.check()
            if not model.merge_text_format("".join(parts)):
                raise RuntimeError("CP-SAT cannot read our model.")
        (limit := limit.keeping_back(UNINTERRUPTED * (monotonic() - began))).check()
    except OutOfTime:
        return Answer(None, finished=False)
    solver, reporter = sat.SolveWrapper(), report and _Reporter(report)
    parameters = _parameters(formula, limit, seed)
    parameters.use_ls_only = heuristics_only
    solver.set_parameters(parameters)
    if reporter:
        solver.add_solution_callback(reporter)
    with limit.interrupting(solver.stop_search):
        response = solver.solve(model)
    if reporter and reporter.failure:
        raise reporter.failure
    if response.status == sat.CpSolverStatus.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT rejects our model: {response.solution_info}")
    if response.status in (sat.CpSolverStatus.OPTIMAL, sat.CpSolverStatus.FEASIBLE):
        finished = response.status == sat.CpSolverStatus.OPTIMAL
        return Answer(list(response.solution), finished, ceil(response.best_objective_bound - 0.5))
    core = tuple(response.sufficient_assumptions_for_infeasibility)
    return Answer(None, response.status == sat.CpSolverStatus.INFEASIBLE, core=core)


def _parameters(formula: Formula, limit: Limit, seed: int) -> sat.SatParameters:
    parameters = sat.SatParameters()
    parameters.num_workers = 1 if formula.assumptions else limit.workers
    parameters.random_seed = seed % 2**31
    parameters.catch_sigint_signal = False
    if isfinite(limit.work):
        parameters.max_deterministic_time = limit.work
    if (seconds := limit.seconds_left) is not None:
        parameters.max_time_in_seconds = seconds
    # The full linear relaxation proves assignments and budgets at once, and a second worker's heuristics find plans.
    parameters.linearization_level = 2
    if parameters.num_workers > 1:
        parameters.extra_subsolvers.append("max_lp")
    # On models this small, probing and symmetry detection take longer than the search.
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    parameters.max_presolve_iterations = 1
    return parameters


def _parts(formula: Formula, limit: Limit) -> Iterator[str]:
    spelled = {ends: f"variables{{domain:{list(ends)}}}" for ends in set(formula.ranges)}
    yield from map(spelled.__getitem__, formula.ranges)
    yield from _schedules(formula)  # First, since an interval is known by its position among the constraints.
    groups = ("bool_or", formula.clauses), ("exactly_one", formula.exactly_ones), ("at_most_one", formula.at_most_ones)
    for kind, listed in groups:
        yield from (f"constraints{{{kind}{{literals:{list(literals)}}}}}" for literals in listed)
    for when, weights, low, high in formula.sums:
        limit.check()
        limits = [-UNLIMITED if low is None else low, UNLIMITED if high is None else high]
        linear = f"linear{{{_terms(weights)} domain:{limits if limits[0] <= limits[1] else []}}}"
        yield f"constraints{{enforcement_literal:{list(when)} {linear}}}" if when else f"constraints{{{linear}}}"
    for target, sign, sums in formula.maxima:
        listed = " ".join(f"exprs{{{_terms(weights)} offset:{constant}}}" for weights, constant in sums)
        yield f"constraints{{lin_max{{target{{{_terms({target: sign})}}} {listed}}}}}"
    for arcs in formula.circuits:
        tails, heads, literals = map(list, zip(*arcs, strict=True))
        yield f"constraints{{circuit{{tails:{tails} heads:{heads} literals:{literals}}}}}"
    if formula.objective:
        yield f"objective{{{_terms(formula.objective)}}}"
    if formula.hints:
        yield f"solution_hint{{vars:{list(formula.hints)} values:{[*map(int, formula.hints.values())]}}}"
    yield f"assumptions:{formula.assumptions}"


def _schedules(formula: Formula) -> Iterator[str]:
    different = dict.fromkeys(interval[:3] for one in formula.resources for interval in one.intervals)
    numbered = {key: position for position, key in enumerate(different)}
    for when, start, length in numbered:
        begins = f"vars:{start} coeffs:1"
        interval = f"interval{{start{{{begins}}} size{{offset:{length}}} end{{{begins} offset:{length}}}}}"
        yield f"constraints{{enforcement_literal:{list(when)} {interval}}}"
    for intervals, capacity in formula.resources:
        listed = f"intervals:{[numbered[one[:3]] for one in intervals]}"
        if capacity is None:
            yield f"constraints{{no_overlap{{{listed}}}}}"
        else:
            demands = " ".join(f"demands{{offset:{one.demand}}}" for one in intervals)
            yield f"constraints{{cumulative{{capacity{{vars:{capacity} coeffs:1}} {listed} {demands}}}}}"


def _terms(weights: Weights) -> str:
    return f"vars:{list(weights)} coeffs:{list(weights.values())}"
