"""Three meals a day at the least price, with enough protein, calories within a band, and no dish too often."""

from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
import numpy as np
from ortools.sat.python.cp_model import CpModel, LinearExpr

from planloom.constraints import Grid, Linear, Objective, PerGroup, Problem, Rule, Table, total

SIZES = (3, 30)  # days
COLUMNS = {"kcal": (350, 850), "protein": (12, 45), "price": (200, 700)}


def data(size: int, random: Random) -> Data:
    dishes = [{"id": at} | {name: random.randrange(*ends) for name, ends in COLUMNS.items()} for at in range(40)]
    return Data(
        days=size, dishes=dishes, most=max(size // 5, 2), **{name: [one[name] for one in dishes] for name in COLUMNS}
    )


def planloom(d: Data) -> Problem:
    x = Grid("meal", Table.from_records("dishes", d.dishes), d.days, 3)
    rules = [Rule("calories", (Linear(total(day, "kcal"), 1700, 2200) for day in x.rows))]
    rules += [Rule("protein", (Linear(total(day, "protein"), at_least=75) for day in x.rows))]
    rules += [Rule("variety", PerGroup(x.names, "id", at_most=d.most))]
    return Problem(x, rules, Objective(total(x.names, "price")))


def cpsat(d: Data) -> CpModel:
    m = CpModel()
    x = [[[m.new_bool_var("") for _ in d.dishes] for _ in range(3)] for _ in range(d.days)]
    meals = [meal for day in x for meal in day]
    for meal in meals:
        m.add_exactly_one(meal)
    for day in x:
        m.add_linear_constraint(sum(LinearExpr.weighted_sum(meal, d.kcal) for meal in day), 1700, 2200)
        m.add(sum(LinearExpr.weighted_sum(meal, d.protein) for meal in day) >= 75)
    for servings in zip(*meals, strict=True):
        m.add(sum(servings) <= d.most)
    m.minimize(sum(LinearExpr.weighted_sum(meal, d.price) for meal in meals))
    return m


def cpmpy(d: Data) -> cp.Model:
    x = cp.boolvar(shape=(d.days, 3, len(d.dishes)))
    m = cp.Model(x.sum(axis=2) == 1)
    m += [(kcal >= 1700) & (kcal <= 2200) for kcal in ((day * np.array(d.kcal)).sum() for day in x)]
    m += [(day * np.array(d.protein)).sum() >= 75 for day in x]
    m += [x[:, :, dish].sum() <= d.most for dish in range(len(d.dishes))]
    m.minimize((x * np.array(d.price)).sum())
    return m
