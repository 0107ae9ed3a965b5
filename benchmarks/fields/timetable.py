"""Lessons into a week's 30 periods: no class or teacher twice at once, few rooms, and as few late lessons as can be."""

from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
from ortools.sat.python.cp_model import CpModel

from planloom.constraints import AllDifferent, Filter, Grid, Objective, PerGroup, Problem, Rule, Table, Test, total

SIZES = (40, 400)  # lessons
PERIODS = range(30)
LATE = [int(period % 6 >= 4) for period in PERIODS]


def data(size: int, random: Random) -> Data:
    shuffled = random.sample(range(size), size)
    classes, teachers = (
        [list(order[at : at + each]) for at in range(0, size, each)]
        for order, each in ((range(size), 20), (shuffled, 10))
    )
    away = [random.sample(PERIODS, 6) for _ in teachers]
    return Data(
        lessons=size, groups=classes + teachers, away=list(zip(teachers, away, strict=True)), rooms=size // 22 + 1
    )


def planloom(d: Data) -> Problem:
    x = Grid("lesson", Table.from_records("periods", [{"id": p, "late": LATE[p]} for p in PERIODS]), d.lessons)
    rules = [Rule("no clash", (AllDifferent([x[at] for at in group], "id") for group in d.groups))]
    rules += [Rule("away", (Filter([x[at] for at in own], Test("id", "not in", away)) for own, away in d.away))]
    rules += [Rule("rooms", PerGroup(x.names, "id", at_most=d.rooms))]
    return Problem(x, rules, Objective(total(x.names, "late")))


def cpsat(d: Data) -> CpModel:
    m = CpModel()
    x = [[m.new_bool_var("") for _ in PERIODS] for _ in range(d.lessons)]
    for lesson in x:
        m.add_exactly_one(lesson)
    for period in PERIODS:
        for group in d.groups:
            m.add_at_most_one(x[at][period] for at in group)
        m.add(sum(lesson[period] for lesson in x) <= d.rooms)
    for own, away in d.away:
        m.add_bool_and(~x[at][period] for at in own for period in away)
    m.minimize(sum(lesson[period] for lesson in x for period in PERIODS if LATE[period]))
    return m


def cpmpy(d: Data) -> cp.Model:
    x = cp.boolvar(shape=(d.lessons, len(PERIODS)))
    m = cp.Model(x.sum(axis=1) == 1, x.sum(axis=0) <= d.rooms)
    m += [x[group, period].sum() <= 1 for group in d.groups for period in PERIODS]
    m += [~x[at, period] for own, away in d.away for at in own for period in away]
    m.minimize(x[:, [period for period in PERIODS if LATE[period]]].sum())
    return m
