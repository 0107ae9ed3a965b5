"""Solve a formula with CP-SAT."""

from math import ceil

# The helper is what cp_model wraps. That imports pandas, and takes five times as long (benchmarks/embedding.py).
from ortools.sat.python import cp_model_helper as sat

from .formula import Answer, Formula
from .limit import Limit

UNLIMITED = 2**62


def solve(formula: Formula, limit: Limit, seed: int) -> Answer:
    parameters = sat.SatParameters()
    parameters.num_workers = 1  # With a deterministic limit, this makes every run the same.
    parameters.max_deterministic_time = limit.work
    parameters.random_seed = seed % 2**31
    parameters.linearization_level = 2
    parameters.catch_sigint_signal = False
    # On models this small, probing and symmetry detection take longer than the search.
    parameters.cp_model_probing_level = 0
    parameters.symmetry_level = 0
    parameters.max_presolve_iterations = 1
    if (seconds := limit.seconds_left) is not None:
        parameters.max_time_in_seconds = seconds
    solver, model = sat.SolveWrapper(), _model(formula)
    solver.set_parameters(parameters)
    with limit.interrupting(solver.stop_search):
        response = solver.solve(model)
    if response.status == sat.CpSolverStatus.MODEL_INVALID:
        raise RuntimeError(f"CP-SAT rejects our model: {response.solution_info}")
    if response.status in (sat.CpSolverStatus.OPTIMAL, sat.CpSolverStatus.FEASIBLE):
        finished = response.status == sat.CpSolverStatus.OPTIMAL
        return Answer(list(response.solution), finished, ceil(response.best_objective_bound - 0.5))
    return Answer(None, response.status == sat.CpSolverStatus.INFEASIBLE)


def _model(formula: Formula) -> sat.CpModelProto:
    """Written as text, since one parse is quicker than thousands of calls into the library."""
    parts = [f"variables{{domain:[{low},{high}]}}" for low, high in formula.ranges]
    groups = ("bool_or", formula.clauses), ("exactly_one", formula.exactly_ones), ("at_most_one", formula.at_most_ones)
    for kind, listed in groups:
        parts += [f"constraints{{{kind}{{literals:{list(literals)}}}}}" for literals in listed]
    for when, weights, low, high in formula.sums:
        limits = [-UNLIMITED if low is None else low, UNLIMITED if high is None else high]
        linear = f"linear{{{_terms(weights)} domain:{limits if limits[0] <= limits[1] else []}}}"
        parts.append(f"constraints{{enforcement_literal:{list(when)} {linear}}}")
    if formula.objective:
        parts.append(f"objective{{{_terms(formula.objective)}}}")
    if formula.hints:
        parts.append(f"solution_hint{{vars:{list(formula.hints)} values:{list(formula.hints.values())}}}")
    model = sat.CpModelProto()
    if not model.parse_text_format("\n".join(parts)):
        raise RuntimeError("CP-SAT cannot read our model.")
    return model


def _terms(weights: dict[int, int]) -> str:
    return f"vars:{list(weights)} coeffs:{list(weights.values())}"
