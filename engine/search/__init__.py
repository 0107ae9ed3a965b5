"""Solving, revising and explaining, by the solvers and by local search."""
