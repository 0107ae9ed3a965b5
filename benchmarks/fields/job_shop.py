"""Jobs that each pass five machines in an order of their own, finished as early as can be."""

from itertools import pairwise
from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
import numpy as np
from ortools.sat.python.cp_model import CpModel

from planloom.constraints import Integer, NoOverlap, Objective, Problem, Rule, Term, Visit, before, last_end

SIZES = (8, 80)  # jobs
MACHINES = range(5)


def data(size: int, random: Random) -> Data:
    lengths = [[random.randrange(1, 100) for _ in MACHINES] for _ in range(size)]
    return Data(lengths=lengths, orders=[random.sample(MACHINES, 5) for _ in lengths], horizon=sum(map(sum, lengths)))


def planloom(d: Data) -> Problem:
    jobs = [[Visit(f"{j} on {m}", length) for m, length in enumerate(row)] for j, row in enumerate(d.lengths)]
    order = Rule("order", (before(jobs[j][a], jobs[j][b]) for j, own in enumerate(d.orders) for a, b in pairwise(own)))
    machines = Rule("machines", map(NoOverlap, zip(*jobs, strict=True)))
    starts = [Integer(step.start, 0, d.horizon) for job in jobs for step in job]
    end = last_end("end", (jobs[j][own[-1]] for j, own in enumerate(d.orders)))
    return Problem((), [order, machines], Objective(Term("end")), [starts, end])


def cpsat(d: Data) -> CpModel:
    m = CpModel()
    starts = [[m.new_int_var(0, d.horizon, "") for _ in MACHINES] for _ in d.lengths]
    for j, own in enumerate(d.orders):
        for a, b in pairwise(own):
            m.add(starts[j][b] >= starts[j][a] + d.lengths[j][a])
    for k in MACHINES:
        m.add_no_overlap(m.new_fixed_size_interval_var(row[k], d.lengths[j][k], "") for j, row in enumerate(starts))
    end = m.new_int_var(0, d.horizon, "")
    m.add_max_equality(end, [starts[j][own[-1]] + d.lengths[j][own[-1]] for j, own in enumerate(d.orders)])
    m.minimize(end)
    return m


def cpmpy(d: Data) -> cp.Model:
    lengths = np.array(d.lengths)
    starts, ends = (cp.intvar(0, d.horizon, shape=lengths.shape) for _ in range(2))
    m = cp.Model([ends[j, a] <= starts[j, b] for j, own in enumerate(d.orders) for a, b in pairwise(own)])
    m += [cp.NoOverlap(starts[:, k], lengths[:, k], ends[:, k]) for k in MACHINES]
    m.minimize(cp.max([ends[j, own[-1]] for j, own in enumerate(d.orders)]))
    return m
