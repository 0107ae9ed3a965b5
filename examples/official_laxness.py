"""Use the testing kit to find plans on which TravelPlanner's official reading and the strict one disagree."""

from collections.abc import Iterator

from planloom.testing import Case, disagreements
from planloom.travel import Checker


def officially_valid(case: Case) -> bool:
    """The adapter: from the kit's case to the checker under test."""
    return Checker(case.catalogue, "official").check(case.request, case.plan).valid


def findings(*, shrink: bool) -> Iterator[Case]:
    return disagreements(officially_valid, max_examples=600, messy=True, shrink=shrink)


if __name__ == "__main__":
    for found in findings(shrink=False):
        print(f"The official reading {'accepts' if found.broken else 'rejects'} this.\n{found}\n")
