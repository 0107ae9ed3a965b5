"""Problems as versioned JSON."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from .objective import Objective
from .primitives import Rule
from .problem import Choice, Integer, Problem
from .table import ProblemError, Table, Value


class _Stored(BaseModel):
    model_config = ConfigDict(extra="forbid")


class StoredTable(_Stored):
    name: str
    rows: tuple[dict[str, Value], ...]


class StoredChoice(_Stored):
    name: str
    table: int  # A position in `tables`, so that a table which many choices share is stored once.
    optional: bool = False
    aspect: str = ""
    period: int = 0


class StoredProblem(_Stored):
    format_version: Literal[1]
    tables: tuple[StoredTable, ...]
    choices: tuple[StoredChoice, ...]
    integers: tuple[Integer, ...] = ()
    rules: tuple[Rule, ...] = ()
    objective: Objective = Objective()

    def problem(self) -> Problem:
        tables = dict(enumerate(Table(table.name, table.rows) for table in self.tables))
        if lost := [one.name for one in self.choices if one.table not in tables]:
            raise ProblemError(f"Not a stored problem: choice {lost[0]!r} has no table.")
        choices = tuple(
            Choice(one.name, tables[one.table], one.optional, one.aspect, one.period) for one in self.choices
        )
        return Problem(choices, self.rules, self.objective, self.integers)


def problem_to_json(problem: Problem) -> str:
    tables = {id(choice.table): choice.table for choice in problem.choices}
    position = {identity: number for number, identity in enumerate(tables)}
    return StoredProblem(
        format_version=1,
        tables=tuple(StoredTable(name=table.name, rows=table.rows) for table in tables.values()),
        choices=tuple(
            StoredChoice(
                name=one.name,
                table=position[id(one.table)],
                optional=one.optional,
                aspect=one.aspect,
                period=one.period,
            )
            for one in problem.choices
        ),
        integers=problem.integers,
        rules=problem.rules,
        objective=problem.objective,
    ).model_dump_json()


def problem_from_json(text: str | bytes) -> Problem:
    try:
        stored = StoredProblem.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise ProblemError(f"Not a stored problem: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    return stored.problem()
