"""DPPM's subplans by Planloom's model path, and by one `create_chat_completion` call each under a JSON schema."""

import argparse
import json
from collections import Counter
from collections.abc import Sequence
from random import Random
from time import perf_counter
from typing import Any

from common import DATABASE, TRAVELPLANNER, table
from llama_cpp import Llama
from suites import items_in, stratified

from planloom import llm
from planloom.engine import ModelProposer, Question, Settings, Task, run_planner
from planloom.llm.native import usable_cores
from planloom.travel.language.wording import TravelWording
from planloom.travel.options import Options
from planloom.travel.problem.offer import Offer
from planloom.travel.search.space import Space


class Noting:
    """Passes questions on, and notes each task that the model is asked about."""

    def __init__(self, proposer: ModelProposer) -> None:
        self._proposer, self.session = proposer, proposer.session
        self.first: dict[Task, Question] = {}

    def propose(self, questions: Sequence[Question], random: Random) -> list[int]:
        for question in questions:
            self.first.setdefault(question.task, question)
        return self._proposer.propose(questions, random)


def stock_subplans(llama: Llama, proposer: ModelProposer, question: Question, settings: Settings) -> None:
    """The same prompt and options. A bare array is the shortest JSON that can hold the picks."""
    slots = [slot for slot in question.task.slots if len(slot.menu) > 1]
    picks = [{"enum": [proposer.wording.spell(slot, row) for row in slot.menu]} for slot in slots]
    form = {"type": "json_object", "schema": {"type": "array", "prefixItems": picks}}
    messages = [message._asdict() for message in proposer.ask(question).prompt.messages]
    for temperature in [0.0] + [settings.temperature] * (settings.subplans - 1):
        reply = llama.create_chat_completion(messages, response_format=form, temperature=temperature, seed=0)
        assert len(json.loads(reply["choices"][0]["message"]["content"])) == len(slots)


def compare(name: str, count: int) -> dict[str, Any]:
    model, cores, seconds = llm.load(name), usable_cores(), Counter[str]()
    llama = Llama(
        str(llm.fetch(name)), n_ctx=2048, n_threads=cores, n_threads_batch=cores, flash_attn=True, verbose=False
    )
    warm_up, *items = stratified([*items_in([TRAVELPLANNER / "validation.csv"], DATABASE)], count + 1, seed=1)
    for item in (warm_up, *items):
        proposer, settings = ModelProposer(model, TravelWording(item.request, "USD")), Options().settings("best")
        noting, inside, began = Noting(proposer), model.usage.seconds, perf_counter()
        run_planner(Space(Offer(item.catalogue(False), item.request)).skeletons(), "dppm", settings, noting)
        planned = perf_counter()
        for question in noting.first.values():
            stock_subplans(llama, proposer, question, settings)
        if item is not warm_up:
            seconds.update(ours=planned - began, inside=model.usage.seconds - inside, stock=perf_counter() - planned)
    return {
        "queries": count,
        "Planloom's whole plan, s": seconds["ours"] / count,
        "stock subplans alone, s": seconds["stock"] / count,
        "ratio": seconds["stock"] / seconds["ours"],
        "outside llama.cpp": f"{1 - seconds['inside'] / seconds['ours']:.1%}",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=llm.DEFAULT_MODEL)
    parser.add_argument("--sample", type=int, default=9)
    arguments = parser.parse_args()
    table([compare(arguments.model, arguments.sample)])
