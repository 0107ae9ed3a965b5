"""Encode a comparison between two choices' rows, in a size that grows with their tables and not with the pairs."""

from collections import defaultdict
from typing import Any

from ..constraints import Relation
from .formula import Formula, Literals, Sum, combined
from .variables import Offsets, Variables

MIRRORED = {"has": "in", "lacks": "not in"}
ORDERS = {"<": (None, -1), "<=": (None, 0), ">": (1, None), ">=": (0, None)}


def require_relation(rule: Relation, when: Literals, formula: Formula, variables: Variables) -> None:
    left, right, op = (rule.left, rule.left_column), (rule.right, rule.right_column), rule.op
    if op in MIRRORED:
        left, right, op = right, left, MIRRORED[op]
    lefts, rights = variables.groups(*left), variables.groups(*right)
    if not lefts or not rights:
        return
    filled = [variables.when_taking(name, variables.passing(name, None)) for name, _ in (left, right)]
    for (name, _), groups, other_filled in (left, lefts, filled[1]), (right, rights, filled[0]):
        if None in groups:  # An unknown cell is related to nothing.
            formula.require_any(when + other_filled, [~variables.takes(name, groups[None])])
    if op in ORDERS:
        return _ordered(rule, when + filled[0] + filled[1], formula, variables)
    matching = variables.once((id(rights), op in ("in", "not in"), rule.offset), lambda: _matching(rights, rule))
    for value, offsets in lefts.items():
        if value is None:
            continue
        same = matching.get(value, ())
        if op in ("==", "in") and len(same) < len(variables.passing(right[0], None)):
            formula.require_any((*when, variables.takes(left[0], offsets), *filled[1]), variables.among(right[0], same))
        elif op in ("!=", "not in") and same:
            formula.require_any(when, [~variables.takes(left[0], offsets), ~variables.takes(right[0], same)])


def _matching(rights: dict[Any, list[int]], rule: Relation) -> dict[Any, Offsets]:
    """For each value, the rows on the right that equal it or hold it."""
    found: dict[Any, list[int]] = defaultdict(list)
    for cell, offsets in rights.items():
        if cell is not None:
            for value in set(cell) if rule.op not in ("==", "!=") else [cell + rule.offset if rule.offset else cell]:
                found[value] += offsets
    return dict(found)


def _ordered(rule: Relation, when: Literals, formula: Formula, variables: Variables) -> None:
    """One sum over the ranks of the values, which keeps its weights small and serves texts too."""
    lefts, rights = variables.groups(rule.left, rule.left_column), variables.groups(rule.right, rule.right_column)
    rights = {cell + rule.offset if rule.offset else cell: rows for cell, rows in rights.items() if cell is not None}
    rank = {value: at for at, value in enumerate(sorted((lefts.keys() | rights.keys()) - {None}))}
    sides = (
        {variable: rank.get(value, 0) for value, rows in groups.items() for variable in variables.among(name, rows)}
        for name, groups in ((rule.left, lefts), (rule.right, rights))
    )
    formula.sums.append(Sum(when, combined(*zip((1, -1), sides, strict=True)), *ORDERS[rule.op]))
