"""A checker such as a user might write, with bugs that can be switched on one at a time."""

import re
from itertools import groupby, pairwise
from math import ceil

from planloom.travel.problem.requirements import ROOM_TYPES

BUGS = [
    "strict_budget",
    "dollar_of_slack",
    "one_diner",
    "one_room",
    "one_seat",
    "one_vehicle",
    "free_taxi",
    "last_night_free",
    "any_origin",
    "no_return",
    "any_destination",
    "any_city_count",
    "extra_days",
    "any_flight_number",
    "any_flight_date",
    "any_transport",
    "unknown_meals",
    "unknown_sights",
    "unknown_beds",
    "meals_anywhere",
    "sights_anywhere",
    "beds_anywhere",
    "no_clock",
    "optional_meals",
    "optional_sights",
    "optional_beds",
    "optional_transport",
    "repeated_meals",
    "repeated_sights",
    "car_left_behind",
    "no_minimum_nights",
    "no_house_rule",
    "no_room_type",
    "no_cuisine",
    "no_refusal",
]
HOURS = {"breakfast": (360, 630), "lunch": (660, 900), "dinner": (1020, 1320), "attraction": (480, 1200)}


class Invalid(Exception):
    pass


class SampleChecker:
    def __init__(self, bug=None):
        self.bug = bug

    def __call__(self, case):
        self.request, self.catalogue, self.cost = case.request, case.catalogue, 0
        try:
            self.check(case.plan)
        except Invalid:
            return False
        return True

    def need(self, holds, unless=""):
        if not holds and self.bug != unless:
            raise Invalid

    def heads(self, bug, per=1):
        return 1 if self.bug == bug else ceil(self.request.people_number / per)

    def check(self, plan):
        request, wants = self.request, self.request.local_constraint
        self.need(len(plan) == request.days, "extra_days")
        plan = plan[: request.days]
        ends = [
            move.groups()
            if (move := re.fullmatch("from (.+) to (.+)", day["current_city"]))
            else (day["current_city"],) * 2
            for day in plan
        ]
        self.route(ends)
        meals, sights, beds, modes = [], [], [], set()
        for number, (day, (start, end), date) in enumerate(zip(plan, ends, request.date, strict=True), 1):
            eaten = [
                (slot, row)
                for slot in list(HOURS)[:3]
                for row in self.rows(day[slot], "restaurant", "meals", (start, end), start == end)
            ]
            seen = [
                ("attraction", row)
                for row in self.rows(day["attraction"], "sight", "sights", (start, end), start == end)
            ]
            meals, sights = meals + [row for _, row in eaten], sights + [row for _, row in seen]
            beds += self.rows(day["accommodation"], "stay", "beds", (end,), number < len(plan))
            if start != end:
                modes.add(self.leg(day["transportation"], start, end, date, eaten + seen))
        self.need(len({(row.name, row.city) for row in meals}) == len(meals), "repeated_meals")
        self.need(len({(row.name, row.city) for row in sights}) == len(sights), "repeated_sights")
        self.need("self-driving" not in modes or not modes & {"flight", "taxi"}, "car_left_behind")
        self.need(
            all(len(list(run)) >= bed.minimum_nights for bed, run in groupby(beds)) or len(beds) < len(plan) - 1,
            "no_minimum_nights",
        )
        self.need(all(wants.house_rule not in bed.forbids for bed in beds), "no_house_rule")
        self.need(
            not wants.room_type or all(bed.room_type in ROOM_TYPES[wants.room_type] for bed in beds), "no_room_type"
        )
        self.need(
            set(wants.cuisine or ()) <= {one for row in meals if row.city != request.org for one in row.cuisines},
            "no_cuisine",
        )
        self.need(wants.transportation not in {f"no {mode}" for mode in modes}, "no_refusal")
        self.cost += sum(row.price for row in meals) * self.heads("one_diner")
        self.cost += sum(
            bed.price * self.heads("one_room", bed.occupancy)
            for bed in (beds[:-1] if self.bug == "last_night_free" else beds)
        )
        if request.budget is not None:
            self.need(
                self.cost
                <= round(request.budget * 100) + {"strict_budget": -1, "dollar_of_slack": 100}.get(self.bug, 0)
            )

    def route(self, ends):
        request = self.request
        stops = [city for city, _ in groupby(end for _, end in ends[:-1])]
        self.need(ends[0][0] == request.org, "any_origin")
        self.need(ends[-1][1] == ends[0][0], "no_return")
        self.need(all(today[0] == yesterday[1] for yesterday, today in pairwise(ends)))
        self.need(len(set(stops)) == len(stops) == request.visiting_city_number, "any_city_count")
        self.need(all(request.dest in (city, self.catalogue.region_of[city]) for city in stops), "any_destination")

    def rows(self, cell, kind, what, cities, required):
        self.need(cell != "-" or not required, f"optional_{what}")
        for text in filter(None, cell.split(";") if cell != "-" else ()):
            name, _, city = text.rpartition(", ")
            found = [row for row in self.catalogue.places(kind).get(city, ()) if row.name == name]
            self.need(found, f"unknown_{what}")
            self.need(city in cities, f"{what}_anywhere")
            yield from found[:1]

    def leg(self, text, start, end, date, visits):
        mode = text.split(",")[0].split(" Number")[0].lower()
        ready = max([240] + [HOURS[slot][0] for slot, row in visits if row.city == start])
        due = min([9999] + [HOURS[slot][1] for slot, row in visits if row.city == end])
        if mode == "flight":
            code = re.search(r"Number: (\w+)", text)[1]
            flights = [
                one for one in self.catalogue.timetable.numbered([code])[code] if (one.start, one.end) == (start, end)
            ]
            self.need(flights, "any_flight_number")
            for flight in flights:
                self.need(flight.date == date, "any_flight_date")
                self.need(ready <= flight.departs and flight.arrives <= due, "no_clock")
                self.cost += flight.fare * self.heads("one_seat")
        elif mode in ("self-driving", "taxi"):
            self.need(road := self.catalogue.roads.get((start, end)))
            self.need(ready + road.minutes <= due, "no_clock")
            fare = road.car_fare if mode == "self-driving" else road.taxi_fare * (self.bug != "free_taxi")
            self.cost += fare * self.heads("one_vehicle", 5 if mode == "self-driving" else 4)
        else:
            self.need(False, "optional_transport" if text == "-" else "any_transport")
        return mode
