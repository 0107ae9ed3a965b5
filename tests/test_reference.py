"""The API reference is current, and its examples give what it shows."""

import doctest
import re
import runpy
from pathlib import Path
from typing import get_args

from planloom.constraints import Constraint, Derived
from planloom.encoders import breaches

DOCS = Path(__file__).parent.parent / "docs"


def test_the_page_is_what_the_docstrings_give():
    assert runpy.run_path(str(DOCS / "reference.py"))["page"]() == (DOCS / "reference.md").read_text(encoding="utf-8")


def test_every_primitive_has_an_example_and_all_examples_run():
    assert all(">>> " in kind.__doc__ for kind in get_args(Constraint) + get_args(Derived))
    names = {"holds": lambda constraint, **picks: breaches(constraint, picks) == ()}
    exec("from planloom.constraints import *; from planloom.engine import *; from planloom.testing import *", names)
    examples = re.findall(r"```pycon\n(.*?)```", (DOCS / "reference.md").read_text(encoding="utf-8"), re.DOTALL)
    runner = doctest.DocTestRunner()
    runner.run(doctest.DocTestParser().get_doctest("".join(examples), names, "reference", None, 0))
    assert runner.tries > 40 and not runner.failures
