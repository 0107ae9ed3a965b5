"""Parcels into the fewest vans."""

from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
import numpy as np
from ortools.sat.python.cp_model import CpModel, LinearExpr

from planloom.constraints import Distinct, Grid, Objective, PerGroup, Problem, Rule, Table, Term

SIZES = (12, 120)  # parcels
CAPACITY = 150


def data(size: int, random: Random) -> Data:
    return Data(weights=[random.randrange(10, 50) for _ in range(size)], vans=size // 3)


def planloom(d: Data) -> Problem:
    x = Grid("van", Table.from_records("vans", [{"id": van} for van in range(d.vans)]), len(d.weights))
    fit = Rule("capacity", PerGroup(x.names, "id", at_most=CAPACITY, sizes=d.weights))
    return Problem(x, fit, Objective(Term("vans used")), Distinct("vans used", x.names, "id"))


def cpsat(d: Data) -> CpModel:
    m = CpModel()
    x, used = (
        [[m.new_bool_var("") for _ in range(d.vans)] for _ in d.weights],
        [m.new_bool_var("") for _ in range(d.vans)],
    )
    for parcel in x:
        m.add_exactly_one(parcel)
    for van, load in zip(used, zip(*x, strict=True), strict=True):
        m.add(LinearExpr.weighted_sum(load, d.weights) <= CAPACITY * van)
    m.minimize(sum(used))
    return m


def cpmpy(d: Data) -> cp.Model:
    x, used = cp.boolvar(shape=(len(d.weights), d.vans)), cp.boolvar(shape=d.vans)
    m = cp.Model(x.sum(axis=1) == 1)
    m += [(x[:, van] * np.array(d.weights)).sum() <= CAPACITY * used[van] for van in range(d.vans)]
    m.minimize(used.sum())
    return m
