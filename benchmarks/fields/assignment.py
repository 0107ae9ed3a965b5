"""Tasks to workers, each to a different one, at the least cost."""

from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
import numpy as np
from ortools.sat.python.cp_model import CpModel, LinearExpr

from planloom.constraints import AllDifferent, Choice, Objective, Problem, Rule, Table, total

SIZES = (20, 200)  # tasks
# For the peers. With its defaults on two cores, CP-SAT proves not even the small size within the limit.
TUNING = {"num_workers": 8}


def data(size: int, random: Random) -> Data:
    return Data(costs=[[random.randrange(1, 1000) for _ in range(size)] for _ in range(size)])


def planloom(d: Data) -> Problem:
    offers = [Table.from_records("offers", [{"worker": w, "cost": c} for w, c in enumerate(row)]) for row in d.costs]
    tasks = [f"task {at}" for at in range(len(offers))]
    once = Rule("one task each", AllDifferent(tasks, "worker"))
    return Problem(map(Choice, tasks, offers, strict=True), once, Objective(total(tasks, "cost")))


def cpsat(d: Data) -> CpModel:
    m = CpModel()
    x = [[m.new_bool_var("") for _ in row] for row in d.costs]
    for row in x:
        m.add_exactly_one(row)
    for column in zip(*x, strict=True):
        m.add_at_most_one(column)
    m.minimize(LinearExpr.weighted_sum([one for row in x for one in row], [cost for row in d.costs for cost in row]))
    return m


def cpmpy(d: Data) -> cp.Model:
    x = cp.boolvar(shape=(len(d.costs), len(d.costs)))
    m = cp.Model(x.sum(axis=1) == 1, x.sum(axis=0) <= 1)
    m.minimize((x * np.array(d.costs)).sum())
    return m
