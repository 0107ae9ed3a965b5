"""Equip an office over four quarters within a budget, with DPPM, HiMAP and the solver alone. The offers are invented.

python procurement.py [MODEL]
"""

import sys

from planloom import llm
from planloom.constraints import (
    AllDifferent,
    Choice,
    Cover,
    Filter,
    Linear,
    Objective,
    Problem,
    Relation,
    Rule,
    RunLength,
    Table,
    Test,
    total,
)
from planloom.engine import ModelProposer, Proposer, Result, explain, solve

QUARTERS = (1, 2, 3, 4)
OFFERS = {
    "laptops": [
        {"name": "Swift 13", "price": 4200.00, "quality": 60, "port": "USB-C"},
        {"name": "Atlas 14", "price": 5600.50, "quality": 78, "port": "USB-C"},
        {"name": "Forge 16", "price": 7900.00, "quality": 90, "port": "HDMI"},
        {"name": "Pebble 12", "price": 2900.99, "quality": 35, "port": "HDMI"},
    ],
    "screens": [
        {"name": "Clearview", "price": 1500.00, "quality": 55, "ports": ["HDMI"]},
        {"name": "Horizon", "price": 2400.00, "quality": 80, "ports": ["HDMI", "USB-C"]},
        {"name": "Lumen", "price": 1900.00, "quality": 68, "ports": ["USB-C"]},
        {"name": "Slate", "price": 1700.00, "quality": 58, "ports": ["HDMI", "USB-C"]},
    ],
    "cleaning": [
        {"name": "Sparkle", "price": 1800.00, "quality": 75, "term": 4, "insured": True},
        {"name": "Tidy Team", "price": 2100.00, "quality": 72, "term": 2, "insured": True},
        {"name": "Broom Bros", "price": 1200.00, "quality": 60, "term": 1, "insured": None},
        {"name": "Fresh Floors", "price": 2500.00, "quality": 85, "term": 1, "insured": True},
    ],
    "training": [
        {"name": "First aid", "price": 600.00, "quality": 40, "topic": "safety"},
        {"name": "Fire drill", "price": 300.00, "quality": 25, "topic": "safety"},
        {"name": "Phishing", "price": 900.00, "quality": 50, "topic": "security"},
        {"name": "Public speaking", "price": 1400.00, "quality": 70, "topic": "skills"},
        {"name": "Spreadsheets", "price": 800.00, "quality": 55, "topic": "skills"},
        {"name": "Negotiation", "price": 1600.00, "quality": 65, "topic": "skills"},
    ],
}


def office(budget: int) -> Problem:
    """The budget is in whole dollars. DPPM gives each kind of purchase an agent, and HiMAP each quarter."""
    tables = {kind: Table.from_records(kind, offers, scale={"price": 100}) for kind, offers in OFFERS.items()}
    choices = tuple(
        Choice(f"{kind} Q{quarter}", tables[kind], aspect=kind, period=quarter)
        for kind in tables
        for quarter in QUARTERS
    )
    laptops, screens, cleaning, training = (tuple(f"{kind} Q{quarter}" for quarter in QUARTERS) for kind in tables)
    everything = tuple(choice.name for choice in choices)
    rules = (
        Rule("budget", (Linear(total(everything, "price"), at_most=budget * 100),)),
        Rule(
            "screens fit",
            tuple(
                Relation(laptop, "port", "in", screen, "ports") for laptop, screen in zip(laptops, screens, strict=True)
            ),
        ),
        Rule("contract terms", (RunLength(cleaning, "name", "term"),)),
        Rule("insured cleaners", (Filter(cleaning, Test("insured", "==", True)),)),  # An unknown does not pass.
        Rule("no course twice", (AllDifferent(training, "name"),)),
        Rule("required courses", (Cover(training, "topic", ("safety", "security")),)),
    )
    return Problem(choices, rules, Objective.maximise(total(everything, "quality"), tolerance=25))


def compare(problem: Problem, proposer: Proposer) -> dict[str, Result]:
    return {planner: solve(problem, planner=planner, proposer=proposer) for planner in ("exact", "dppm", "himap")}


if __name__ == "__main__":
    model = llm.load(sys.argv[1] if len(sys.argv) > 1 else llm.DEFAULT_MODEL)
    for planner, result in compare(office(46_000), ModelProposer(model)).items():
        print(
            f"{planner}: {result.status}, quality {-result.loss}; "
            f"the model made {result.proposer_share:.0%} of the open choices"
        )
        print("   ", ", ".join(row["name"] for row in result.picks.values()))
    print(explain(office(25_000)))
