"""ChinaTravel's constraint snippets as a request. They are parsed into syntax trees, and never run."""

import ast
from itertools import product
from typing import Any, NamedTuple

from planloom.constraints import Constraint, Cover, Filter, Linear, Rule, Test, scaled, total
from planloom.travel import Catalogue, Choices, InputError, Request
from planloom.travel.tables.cells import MINOR_UNITS, clock

ANY_DAY = "2030-06-03"  # The data has no dates.
LONGEST_SNIPPET, MOST_ALTERNATIVES = 5000, 4
KINDS = {
    frozenset({"attraction"}): "sight",
    frozenset({"breakfast", "lunch", "dinner"}): "restaurant",
    frozenset({"accommodation"}): "stay",
    frozenset({"train", "airplane"}): "leg",
}
LABELS = {
    "attraction_type": "tags",
    "accommodation_type": "tags",
    "restaurant_type": "cuisines",
    "activity_position": "name",
}
FIELDS = {("sight", "tags"): "sight_types", ("restaurant", "cuisines"): "cuisine"}
MODES = {"train": "train", "airplane": "flight"}
TIMES = {"activity_start_time": "departs", "activity_end_time": "arrives"}
COMPARISONS = {ast.LtE: "<=", ast.GtE: ">="}


class Gathered(NamedTuple):
    """What a snippet's loop leaves in a variable: the results of `function` over one kind of activity."""

    kind: str
    function: str
    leg: int = 0


class Snippets:
    """`outside` names each constraint that day slots cannot hold."""

    def __init__(self, query: dict[str, Any], catalogue: Catalogue) -> None:
        self._query, self._catalogue, self._choices = query, catalogue, Choices(query["days"])
        self._fields: dict[str, Any] = {}
        self._rules: dict[str, list[Constraint]] = {}
        self._variables: dict[str, Gathered] = {}
        self.outside: list[str] = []
        for snippet in query["hard_logic_py"]:
            try:
                if len(snippet) > LONGEST_SNIPPET:
                    raise ValueError(f"it has over {LONGEST_SNIPPET:,} characters")
                self._variables = {}
                for statement in ast.parse(snippet).body:
                    self._statement(statement)
            except (SyntaxError, ValueError, LookupError, TypeError, RecursionError, MemoryError) as error:
                raise InputError(f"Query {query['uid']}: cannot read the snippet {snippet!r:.80}: {error}") from None

    def request(self) -> Request:
        query, rules = self._query, [Rule(name, tuple(parts)) for name, parts in self._rules.items()]
        trip = {"org": query["start_city"], "dest": query["target_city"], "days": query["days"], "date": ANY_DAY}
        return Request.of(trip | {"people_number": query["people_number"]}).changed(**self._fields, rules=rules)

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name("result")], ast.Constant(True)):
                pass
            case ast.Assign([ast.Name("result")], value):
                self._result(value)
            case ast.Assign(_, value) if ast.unparse(value) in ("0", "(0, 0)", "set()"):
                pass
            case ast.For(_, ast.Call(ast.Name("allactivities")), body, []):
                for step in body:
                    self._step(step, None)
            case _:
                raise _unknown(statement)

    def _step(self, step: ast.stmt, test: ast.expr | None) -> None:
        match step:
            case ast.If(condition, body, []) if test is None:
                for inner in body:
                    self._step(inner, condition)
            case ast.Assign([ast.Name("result")], ast.Constant(False)) if test:
                self._forbidden(test)
            case ast.AugAssign(ast.Name(name), ast.Add(), ast.Constant(1)):
                self._variables[name] = Gathered(_kind(test), "count")
            case ast.AugAssign(_, ast.Add(), ast.Call(ast.Name("innercity_transport_cost"))):
                pass  # No transport is booked within the city.
            case ast.AugAssign(ast.Name(name), ast.Add(), ast.Call(ast.Name(function))):
                self._variables[name] = Gathered(_kind(test), function)
            case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "add"), [ast.Call(ast.Name(function))])):
                self._variables[name] = Gathered("all" if function.startswith("innercity") else _kind(test), function)
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name(function))) if isinstance(test, ast.BoolOp):
                origin = ast.unparse(test.values[1]).removeprefix("intercity_transport_origin(activity) == ")
                self._variables[name] = Gathered(
                    "leg", function, {"start_city(plan)": 0, "target_city(plan)": -1}[origin]
                )
            case _:
                raise _unknown(step)

    def _forbidden(self, test: ast.expr) -> None:
        """A condition that no activity may meet."""
        match test:
            case ast.BoolOp(
                ast.And(), [_, ast.Compare(ast.Call(ast.Name(function)), [ast.NotEq()], [ast.Constant(int(count))])]
            ):
                if function in ("room_count", "room_type"):
                    return self._set("rooms" if function == "room_count" else "beds", count)
                # Everyone gets a ticket, and no taxi or metro is booked whose cars or tickets could be miscounted.
                if function in ("taxi_cars", "metro_tickets") or (function, count) == (
                    "activity_tickets",
                    self._query["people_number"],
                ):
                    return None
        raise _unknown(test)

    def _result(self, value: ast.expr) -> None:
        names = [node.id for node in ast.walk(value) if isinstance(node, ast.Name) and node.id in self._variables]
        gathered = self._variables[names[0]] if names else None
        match value, gathered:
            case _, Gathered(_, "innercity_transport_type"):
                self.outside.append(f"transport within the city: {ast.unparse(value)}")
            case ast.Compare(
                ast.Call(ast.Name("day_count" | "people_count" as what)), [ast.Eq()], [ast.Constant(count)]
            ), None:
                if count != self._query["days" if what == "day_count" else "people_number"]:
                    self._rules[what] = [Linear((), at_least=1)]  # The query contradicts itself.
            case ast.Compare(ast.Set() as modes, [ast.Eq()], [ast.Name()]), Gathered("leg", "intercity_transport_type"):
                [mode] = ast.literal_eval(modes)
                self._set("only_transport", MODES[mode])
            case ast.Compare(ast.Name(), [operator], [ast.Constant(str(time))]), Gathered(kind, function, leg) if (
                function in TIMES
            ):
                test = Test(TIMES[function], COMPARISONS[type(operator)], clock(time))
                self._rules.setdefault("journey_times", []).append(Filter((self._choices.legs[leg],), test))
            case _, Gathered(kind, function) if function in LABELS and len(set(names)) == 1:
                self._labels(
                    kind,
                    LABELS[function],
                    value.values if isinstance(value, ast.BoolOp) and isinstance(value.op, ast.Or) else [value],
                )
            case ast.Compare(spending, [ast.LtE()], [cap]), Gathered():
                self._cap(spending, self._number(cap))
            case _:
                raise _unknown(value)

    def _labels(self, kind: str, column: str, alternatives: list[ast.expr]) -> None:
        """All labels of one of the alternatives: that is, one label from each way of taking one from each."""
        if len(alternatives) > MOST_ALTERNATIVES:
            raise ValueError(f"it has over {MOST_ALTERNATIVES} alternatives")
        sets = [{one if column == "name" else one.lower() for one in _required(node)} for node in alternatives]
        names = self._choices.of_kind(kind)
        for either in sorted({tuple(sorted(set(taken))) for taken in product(*sets)}):
            listed = self._catalogue.places(kind).get(self._query["target_city"], ())
            known = column == "name" and any(place.name == either[0] for place in listed)
            if len(either) == 1 and (field := "must_see" if known else FIELDS.get((kind, column))):
                self._fields[field] = (*self._fields.get(field, ()), *either)
                continue
            tests = (Test(column, "==" if column == "name" else "has", label) for label in either)
            any_of = Linear(tuple(term for test in tests for term in total(names, where=test)), at_least=1)
            self._rules.setdefault(f"{kind}_{column}", []).append(
                any_of if len(either) > 1 else Cover(names, column, either)
            )

    def _cap(self, spending: ast.expr, cap: float) -> None:
        by_the_meal = False
        while isinstance(spending, ast.BinOp) and isinstance(spending.op, ast.Div):
            if self._variables.get(ast.unparse(spending.right)) == Gathered("restaurant", "count"):
                by_the_meal = True
            else:
                cap *= self._number(spending.right)
            spending = spending.left
        match self._variables[ast.unparse(spending)], by_the_meal:
            case Gathered("restaurant", "activity_cost"), True:
                meals = self._choices.meals
                under = Linear(
                    total(meals, weight=scaled(cap, MINOR_UNITS)) + total(meals, "cost", weight=-1), at_least=0
                )
                self._rules.setdefault("average_meal", []).extend((under, Linear(total(meals), at_least=1)))
            case Gathered("all" | "stay" as kind, "activity_cost"), False:
                field = "budget" if kind == "all" else "lodging_cap"
                self._fields[field] = min(cap, self._fields.get(field, cap))
            case _:
                raise _unknown(spending)

    def _number(self, node: ast.expr) -> float:
        """Some snippets write `people_number`, which they never define."""
        match node:
            case ast.Constant(int() | float() as number):
                return number
            case ast.Name("people_number") | ast.Call(ast.Name("people_count")):
                return self._query["people_number"]
            case ast.Call(ast.Name("day_count")):
                return self._query["days"]
            case ast.BinOp(left, ast.Mult(), right):
                return self._number(left) * self._number(right)
            case ast.BinOp(left, ast.Sub(), right):
                return self._number(left) - self._number(right)
        raise _unknown(node)

    def _set(self, field: str, value: Any) -> None:
        if self._fields.setdefault(field, value) != value:
            raise ValueError(f"another snippet gives {field} another value")


def _unknown(node: ast.AST) -> ValueError:
    return ValueError(f"{ast.unparse(node)!r:.60} is not a known form")


def _kind(test: ast.expr | None) -> str:
    match test:
        case None:
            return "all"
        case ast.Compare(ast.Call(ast.Name("activity_type")), [ast.Eq() | ast.In()], [types]):
            types = ast.literal_eval(types)
            return KINDS[frozenset([types] if isinstance(types, str) else types)]
    raise _unknown(test)


def _required(node: ast.expr) -> set[str]:
    match node:
        case ast.Compare(ast.Set(labels), [ast.LtE()], [ast.Name()]) if len(labels) <= 10:
            return {str(ast.literal_eval(label)) for label in labels}
    raise _unknown(node)
