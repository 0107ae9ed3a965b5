"""Nurses' shifts over four weeks: cover, hours, rest, leave, wishes, and an even share of the nights."""

from random import Random
from types import SimpleNamespace as Data

import cpmpy as cp
import numpy as np
from ortools.sat.python.cp_model import CpModel

from planloom.constraints import (
    Filter,
    Grid,
    Guard,
    Linear,
    Objective,
    PerGroup,
    Preference,
    Problem,
    Rule,
    Spread,
    Table,
    Term,
    Test,
    Window,
    total,
)

SIZES = (10, 100)  # nurses
EARLY, LATE, NIGHT, OFF = range(4)
HOURS = (8, 8, 10, 0)


def data(size: int, random: Random) -> Data:
    days = [random.sample(range(28), 7) for _ in range(size)]
    return Data(
        nurses=size,
        need={EARLY: size // 5, LATE: size // 5, NIGHT: size // 10},
        leave=[(nurse, day) for nurse, own in enumerate(days) for day in own[:2]],
        dislikes=[(nurse, day, random.randrange(3)) for nurse, own in enumerate(days) for day in own[2:]],
    )


def planloom(d: Data) -> Problem:
    x = Grid("x", Table.from_records("shifts", [{"id": s, "hours": h} for s, h in enumerate(HOURS)]), d.nurses, 28)
    night, off, resting = Test("id", "==", NIGHT), Test("id", "==", OFF), Test("id", ">=", NIGHT)
    rules = [Rule("cover", (PerGroup(day, "id", at_least=d.need) for day in x.columns))]
    rules += [Rule("hours", (Linear(total(row, "hours"), 104, 160) for row in x.rows))]
    rules += [Rule("rest", (Guard(r[t], night, Filter([r[t + 1]], resting)) for r in x.rows for t in range(27)))]
    rules += [Rule("days off", (Window(total(row, where=off), 6, at_least=1) for row in x.rows))]
    rules += [Rule("leave", Filter([x[at] for at in d.leave], off))]
    wishes = [Preference(Filter([x[n, t]], Test("id", "!=", s)), 1) for n, t, s in d.dislikes]
    unfair = Spread("unfair", (total(row, where=night) for row in x.rows))
    return Problem(x, rules, Objective(Term("unfair", weight=10), wishes), unfair)


def cpsat(d: Data) -> CpModel:
    m, nurses = CpModel(), range(d.nurses)
    x = [[[m.new_bool_var("") for _ in HOURS] for _ in range(28)] for _ in nurses]
    most, least = m.new_int_var(0, 28, ""), m.new_int_var(0, 28, "")
    for t in range(28):
        for s, need in d.need.items():
            m.add(sum(x[n][t][s] for n in nurses) >= need)
    for row in x:
        for day in row:
            m.add_exactly_one(day)
        m.add_linear_constraint(sum(h * day[s] for day in row for s, h in enumerate(HOURS)), 104, 160)
        for t in range(27):
            m.add(row[t][NIGHT] + row[t + 1][EARLY] + row[t + 1][LATE] <= 1)
        for t in range(23):
            m.add(sum(day[OFF] for day in row[t : t + 6]) >= 1)
        m.add(sum(day[NIGHT] for day in row) <= most)
        m.add(sum(day[NIGHT] for day in row) >= least)
    for n, t in d.leave:
        m.add(x[n][t][OFF] == 1)
    m.minimize(10 * (most - least) + sum(x[n][t][s] for n, t, s in d.dislikes))
    return m


def cpmpy(d: Data) -> cp.Model:
    x = cp.boolvar(shape=(d.nurses, 28, 4))
    m = cp.Model(x.sum(axis=2) == 1)
    m += [x[:, t, s].sum() >= need for t in range(28) for s, need in d.need.items()]
    hours = [(row * np.array(HOURS)).sum() for row in x]
    m += [(total >= 104) & (total <= 160) for total in hours]
    m += [row[t, NIGHT] + row[t + 1, EARLY] + row[t + 1, LATE] <= 1 for row in x for t in range(27)]
    m += [row[t : t + 6, OFF].sum() >= 1 for row in x for t in range(23)]
    m += [x[n, t, OFF] for n, t in d.leave]
    nights = [row[:, NIGHT].sum() for row in x]
    m.minimize(10 * (cp.max(nights) - cp.min(nights)) + cp.sum([x[at] for at in d.dislikes]))
    return m
