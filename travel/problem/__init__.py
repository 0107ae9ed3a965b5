"""A trip as a problem: choices, rows, rules and the score."""
