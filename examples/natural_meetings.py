"""NATURAL PLAN's meeting planning: meet as many friends in a day as their hours and the travel times allow.

python natural_meetings.py meeting_planning.jsonl
"""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from planloom.constraints import (
    AllDifferent,
    Choice,
    Filled,
    Guard,
    Integer,
    Linear,
    Objective,
    Problem,
    Rule,
    Table,
    Term,
    Test,
    total,
)
from planloom.engine import Result, solve

START = "the start"


class Friend(NamedTuple):
    """Times are minutes after midnight."""

    name: str
    place: str
    free_from: int
    free_until: int
    minutes: int


def minutes(time: str) -> int:
    moment = datetime.strptime(time, "%I:%M%p")
    return moment.hour * 60 + moment.minute


def read_friends(case: dict[str, Any]) -> list[Friend]:
    """The start of the day comes first, as a meeting that takes no time."""
    (place, time), *others = case["constraints"]
    friends = [Friend(name, where, *map(minutes, hours.split(" to ")), length) for name, where, hours, length in others]
    return [Friend(START, place, minutes(time), minutes(time), 0), *friends]


def as_problem(everyone: list[Friend], travel: dict[str, dict[str, int]]) -> Problem:
    """Each friend has an optional choice, of whom to come from, and an integer, the time at which to meet."""
    friends = [friend for friend in everyone[1:] if friend.free_from + friend.minutes <= friend.free_until]
    choices, in_time = [], []
    for friend in friends:
        gaps = {
            other: other.minutes + travel[other.place].get(friend.place, 0)
            for other in (everyone[0], *friends)
            if other != friend
        }
        gaps = {
            other: gap for other, gap in gaps.items() if other.free_from + gap + friend.minutes <= friend.free_until
        }
        choices.append(
            Choice(
                friend.name,
                Table.from_records(f"before {friend.name}", [{"name": other.name} for other in gaps]),
                optional=True,
            )
        )
        for other, gap in gaps.items():
            late_enough = Linear((Term(f"{friend.name} at"), Term(f"{other.name} at", weight=-1)), at_least=gap)
            also_met = Filled(() if other.name == START else (other.name,))
            in_time.append(Guard(friend.name, Test("name", "==", other.name), (late_enough, also_met)))
    names = tuple(friend.name for friend in friends)
    return Problem(
        tuple(choices),
        (Rule("one after another", (AllDifferent(names, "name"),)), Rule("time to get there", tuple(in_time))),
        Objective.maximise(total(names)),
        tuple(
            Integer(f"{one.name} at", one.free_from, one.free_until - one.minutes) for one in (everyone[0], *friends)
        ),
    )


def plan(case: dict[str, Any]) -> tuple[Result, list[tuple[int, Friend]]]:
    """The result, and the meetings in order, each with its time."""
    everyone = read_friends(case)
    result = solve(as_problem(everyone, case["dist_matrix"]))
    picks = result.picks or {}
    return result, sorted((picks[f"{friend.name} at"], friend) for friend in everyone if picks.get(friend.name))


if __name__ == "__main__":
    for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        case = json.loads(line)
        result, meetings = plan(case)
        print(
            case["id"],
            result.status,
            ", ".join(f"{friend.name} {time // 60}:{time % 60:02}" for time, friend in meetings),
        )
