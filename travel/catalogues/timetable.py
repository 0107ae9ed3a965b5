"""Scheduled services, looked up by place and date or by number."""

import datetime as dt
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Protocol

from .records import Service


class Timetable(Protocol):
    def between(self, starts: Collection[str], ends: Collection[str], dates: Collection[dt.date]) -> Iterable[Service]:
        """At least the services that run from one of `starts` to one of `ends` on one of `dates`."""
        ...

    def numbered(self, numbers: Collection[str]) -> dict[str, list[Service]]:
        """The services with each of these numbers, in the order of their source."""
        ...

    def cities(self) -> set[str]: ...

    def dates(self) -> tuple[dt.date, dt.date] | None:
        """The first and last dates served; None if the timetable holds on any date."""
        ...


class ListedTimetable:
    """A timetable held in memory."""

    def __init__(self, services: Iterable[Service]) -> None:
        self._services = list(services)
        self._leaving: dict[tuple[str, dt.date | None], list[Service]] = defaultdict(list)
        self._numbered: dict[str, list[Service]] = defaultdict(list)
        for service in self._services:
            self._leaving[service.start, service.date].append(service)
            self._numbered[service.number].append(service)

    def between(self, starts: Collection[str], ends: Collection[str], dates: Collection[dt.date]) -> Iterable[Service]:
        ends = set(ends)
        leaving = (self._leaving.get((city, date), ()) for city in starts for date in (*dates, None))
        return [service for services in leaving for service in services if service.end in ends]

    def numbered(self, numbers: Collection[str]) -> dict[str, list[Service]]:
        return {number: self._numbered.get(number, []) for number in numbers}

    def cities(self) -> set[str]:
        return {city for service in self._services for city in (service.start, service.end)}

    def dates(self) -> tuple[dt.date, dt.date] | None:
        dates = [service.date for service in self._services if service.date]
        return (min(dates), max(dates)) if dates and len(dates) == len(self._services) else None
