"""Wishes in English on tables of other fields: how many of the rows picked suit them, by model-written labels."""

from statistics import mean
from typing import Any

from common import seconds, table

from planloom.constraints import AllDifferent, Grid, Problem, Rule, Table
from planloom.engine import solve

# For each table and wish, the rows that suit it. The rows of a table's other wishes are the ones that do not.
TABLES = {
    "dinners": {
        "light, summery dinners": "Greek salad; Chilled cucumber soup; Grilled prawns with lemon",
        "hearty food for a cold night": "Beef stew with dumplings; Lamb hotpot; Sausage casserole",
        "something fiery": "Chicken vindaloo; Sichuan chilli noodles; Jerk chicken with scotch bonnets",
        "a sweet treat": "Chocolate fondant; Apple crumble; Pancakes with maple syrup",
        "spare parts for a tractor": "",
    },
    "suppliers": {
        "suppliers known for sustainability": "Verde, recycled packaging; Helio, solar-powered plant; Loop, zero waste",
        "we need it quickly": "Dash, same-day delivery; Arrow, overnight express; Sprint, ships within two hours",
        "as cheap as possible": "Thrift, bulk discounts; Penny, lowest prices; Outlet, clearance stock",
        "old family firms": "Hart & Sons, since 1850; Moreau, fifth generation; Abbott Brothers, founded 1902",
        "a bedtime story": "",
    },
    "courses": {
        "I want to get fit": "Circuit training; Distance running; Swimming for stamina",
        "something with computers": "Python programming; Databases and SQL; Web development",
        "I love music": "Jazz piano; Choir singing; Guitar for beginners",
        "working with my hands": "Pottery; Woodworking; Knitting",
        "a flat with a balcony": "",
    },
}


def measure(name: str, wishes: dict[str, str]) -> dict[str, Any]:
    suited = {wish: set(filter(None, rows.split("; "))) for wish, rows in wishes.items()}
    three = Grid("pick", Table.from_records(name, [{"name": row} for row in sorted(set().union(*suited.values()))]), 3)
    problem = Problem(three, Rule("different", AllDifferent(three.names, "name")))
    results = {wish: solve(problem, wishes=wish) for wish in wishes}
    served = [wish for wish, rows in suited.items() if rows]
    return {
        "table": name,
        "picks that suit": mean(row["name"] in suited[wish] for wish in served for row in results[wish].picks.values()),
        "at random": 1 / len(served),
        "wrongly unmet": sum(bool(results[wish].unmet) for wish in served),
        "rightly unmet": sum(bool(results[wish].unmet) for wish in wishes if wish not in served),
        "s": seconds(lambda: solve(problem, wishes=served[0])),
    }


if __name__ == "__main__":
    table(measure(name, wishes) for name, wishes in TABLES.items())
