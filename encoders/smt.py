"""Solve a formula with Z3."""

from collections.abc import Iterator
from math import isfinite
from time import monotonic

import z3

from .decomposition import decomposed
from .formula import Answer, Formula, Literals, OnValues, Sum
from .limit import Limit, OutOfTime

# Z3 does not look at the clock while it parses, or takes a formula in and frees it. These are multiples of our writing.
PARSING, UNINTERRUPTED = 4.0, 4.0
STEPS_PER_WORK = 10_000_000  # Z3's resource units that take about as long as one of CP-SAT's.
LARGEST_PSEUDO_BOOLEAN = 2**30  # Z3 keeps those weights, and sums of them, in 32 bits.


def solve(formula: Formula, limit: Limit, seed: int, report: OnValues | None = None) -> Answer:
    began, context = monotonic(), z3.Context()  # A context must not be shared between threads.
    optimiser = z3.Optimize(ctx=context)
    try:
        plain = decomposed(formula, limit)
        lines = []
        for line in _Script(plain).lines():
            limit.check()
            lines.append(line)
        writing = monotonic() - began
        limit.keeping_back((PARSING + UNINTERRUPTED) * writing).check()
        optimiser.from_string("\n".join(lines))
        (limit := limit.keeping_back(UNINTERRUPTED * writing)).check()
    except OutOfTime:
        return Answer(None, finished=False)
    steps = min(max(limit.work * STEPS_PER_WORK, 1), 2**32 - 1) if isfinite(limit.work) else 0
    optimiser.set(rlimit=int(steps), random_seed=seed % 2**31)
    if (seconds := limit.seconds_left) is not None:
        optimiser.set(timeout=max(int(seconds * 1000), 1))

    def solution(model: z3.ModelRef, *, is_sure: bool = False) -> list[int] | None:
        """In mid-search or after a limit, Z3 hands back the best model that it has, or else an arbitrary one."""
        values = _values(plain, model)
        return values[: len(formula.ranges)] if is_sure or plain.holds(values) else None

    failures: list[BaseException] = []

    def on_model(model: z3.ModelRef) -> None:
        try:
            if report and not failures and (values := solution(model)):
                report(values, None)
        except BaseException as error:  # It cannot pass through the solver.
            failures.append(error)
            context.interrupt()

    if report:
        optimiser.set_on_model(on_model)
    with limit.interrupting(context.interrupt):
        outcome = optimiser.check(*(z3.Bool(f"v{literal}", context) for literal in formula.assumptions))
    if failures:
        raise failures[0]
    if outcome == z3.unsat:
        return Answer(None, finished=True, core=tuple(int(str(one)[1:]) for one in optimiser.unsat_core()))
    try:
        return Answer(solution(optimiser.model(), is_sure=outcome == z3.sat), finished=outcome == z3.sat)
    except z3.Z3Exception:
        return Answer(None, finished=False)


def _values(formula: Formula, model: z3.ModelRef) -> list[int]:
    values = [low for low, _ in formula.ranges]
    for declaration in model.decls():
        if (name := declaration.name()).startswith("v") and name[1:].isdigit():
            value = model[declaration]
            values[int(name[1:])] = value.as_long() if isinstance(value, z3.IntNumRef) else int(z3.is_true(value))
    return values


class _Script:
    """A formula in SMT-LIB, which Z3 parses far faster than its Python API builds terms. It holds numbers only."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._is_boolean = [limits == (0, 1) for limits in formula.ranges]
        self._group_of = {one: group for group in formula.exactly_ones if min(group, default=0) >= 0 for one in group}

    def lines(self) -> Iterator[str]:
        formula = self._formula
        for number, (low, high) in enumerate(formula.ranges):
            yield f"(declare-const v{number} {'Bool' if self._is_boolean[number] else 'Int'})"
            if not self._is_boolean[number]:
                yield f"(assert (<= {_number(low)} v{number} {_number(high)}))"
        yield from (f"(assert (or false {_literals(clause)}))" for clause in formula.clauses + formula.exactly_ones)
        groups = formula.exactly_ones + formula.at_most_ones
        yield from (f"(assert ((_ at-most 1) {_literals(group)}))" for group in groups if len(group) > 1)
        yield from (f"(assert (=> (and true {_literals(one.when)}) {self._sum(one)}))" for one in formula.sums)
        yield from self._objective()

    def _objective(self) -> list[str]:
        weights = self._formula.objective
        if not all(self._is_boolean[variable] for variable in weights):
            return [f"(minimize {self._arithmetic(weights)})"]
        weights = self._above_cheapest(weights)[0]
        soft = ((_literals((~one if weight > 0 else one,)), abs(weight)) for one, weight in weights.items())
        return [f"(assert-soft {literal} :weight {weight})" for literal, weight in soft]

    def _above_cheapest(self, weights: dict[int, int]) -> tuple[dict[int, int], int]:
        """Take out what each choice costs whatever is picked; Z3 would otherwise have to search for that bound."""
        weights, constant = dict(weights), 0
        for group in {
            id(self._group_of[one]): self._group_of[one] for one in weights if one in self._group_of
        }.values():
            if least := min(weights.get(variable, 0) for variable in group):
                weights |= {variable: weights.get(variable, 0) - least for variable in group}
                constant += least
        return {variable: weight for variable, weight in weights.items() if weight}, constant

    def _sum(self, one: Sum) -> str:
        negated = {variable: -weight for variable, weight in one.weights.items()}
        upper = "" if one.high is None else self._at_most(one.weights, one.high)
        lower = "" if one.low is None else self._at_most(negated, -one.low)
        return f"(and true {upper} {lower})"

    def _at_most(self, weights: dict[int, int], limit: int) -> str:
        weights, constant = self._above_cheapest(weights)
        limit -= constant
        small = sum(map(abs, weights.values())) + abs(limit) < LARGEST_PSEUDO_BOOLEAN
        if not weights or not small or not all(self._is_boolean[variable] for variable in weights):
            return f"(<= {self._arithmetic(weights)} {_number(limit)})"
        limit -= sum(weight for weight in weights.values() if weight < 0)
        literals = _literals(tuple(one if weight > 0 else ~one for one, weight in weights.items()))
        sizes = " ".join(str(abs(weight)) for weight in weights.values())
        return f"((_ pble {limit} {sizes}) {literals})" if limit >= 0 else "false"

    def _arithmetic(self, weights: dict[int, int]) -> str:
        terms = (
            f"(ite v{one} {_number(weight)} 0)" if self._is_boolean[one] else f"(* {_number(weight)} v{one})"
            for one, weight in weights.items()
        )
        return f"(+ 0 0 {' '.join(terms)})"


def _number(value: int) -> str:
    return str(value) if value >= 0 else f"(- {-value})"


def _literals(literals: Literals) -> str:
    return " ".join(f"v{literal}" if literal >= 0 else f"(not v{~literal})" for literal in literals)
