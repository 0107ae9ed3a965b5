"""Problems as versioned JSON."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from .objective import Objective
from .primitives import Rule
from .table import ProblemError, Table, Value
from .variables import Choice, Derived, Integer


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
    format_version: Literal[1, 2]  # Version 2 only adds primitives, and fields that have defaults.
    tables: tuple[StoredTable, ...]
    choices: tuple[StoredChoice, ...]
    integers: tuple[Integer | Derived, ...] = ()
    rules: tuple[Rule, ...] = ()
    objective: Objective = Objective()

    @classmethod
    def of(
        cls,
        choices: tuple[Choice, ...],
        rules: tuple[Rule, ...],
        objective: Objective,
        integers: tuple[Integer | Derived, ...],
    ) -> Self:
        tables = {id(choice.table): choice.table for choice in choices}
        position = {identity: number for number, identity in enumerate(tables)}
        stored = (
            StoredChoice(
                name=one.name,
                table=position[id(one.table)],
                optional=one.optional,
                aspect=one.aspect,
                period=one.period,
            )
            for one in choices
        )
        return cls(
            format_version=2,
            tables=tuple(StoredTable(name=table.name, rows=table.rows) for table in tables.values()),
            choices=tuple(stored),
            integers=integers,
            rules=rules,
            objective=objective,
        )

    @classmethod
    def read(cls, text: str | bytes) -> Self:
        try:
            return cls.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            raise ProblemError(f"Not a stored problem: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None

    def parts(self) -> tuple[tuple[Choice, ...], tuple[Rule, ...], Objective, tuple[Integer | Derived, ...]]:
        """The arguments of `Problem`."""
        tables = dict(enumerate(Table(table.name, table.rows) for table in self.tables))
        if lost := [one.name for one in self.choices if one.table not in tables]:
            raise ProblemError(f"Not a stored problem: choice {lost[0]!r} has no table.")
        choices = (Choice(one.name, tables[one.table], one.optional, one.aspect, one.period) for one in self.choices)
        return tuple(choices), self.rules, self.objective, self.integers
