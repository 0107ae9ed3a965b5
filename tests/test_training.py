"""The rewards, and a few real steps of training with the export."""

import json
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from random import Random

import pytest
from conftest import lacking
from hypothesis import given
from hypothesis import strategies as st
from worlds import tiny, to_port, written_plan

from planloom import llm
from planloom.llm import Ask, Message, Prompt
from planloom.training import LOWEST, REWARDS, budget_reward, exercises, rule_reward, validity_reward
from planloom.travel import Checker, Planner

needs_torch = pytest.mark.usefixtures("trainer_installed")


@pytest.fixture
def trainer_installed():
    return find_spec("trl") or lacking("the train extra")


@pytest.fixture(scope="module")
def rows():
    return exercises(requests=6)


def marks(completion, **columns):
    columns = {name: [cell] for name, cell in columns.items()}
    return [reward([completion], **columns)[0] for reward in (validity_reward, rule_reward, budget_reward)]


def test_exercises_cover_both_roles_and_are_the_same_for_a_seed(rows):
    assert {row["role"] for row in rows} >= {"allocation", "period"} and rows == exercises(requests=6)


def test_an_answer_is_marked_by_the_rules_that_no_later_pick_could_mend(lines):
    queries = lines("q.jsonl", [to_port(budget=900, house_rule="pets").fields()])
    asked = {
        row["prompt"][-1]["content"].split("\n")[-1]: row for row in exercises(tiny(), queries=queries, requests=0)
    }
    bed, lunch = asked["bed:"]["scheme"], asked["lunch:"]
    assert marks(" min 1 with pets $600\n", scheme=bed)[0] == 1
    assert marks(" min 3 with pets $80", scheme=bed) == marks("min 1 no pets $180", scheme=bed) == [0, 0.5, 1]
    breakfast = lunch["prompt"][-1]["content"].removeprefix("breakfast:").partition("\n")[0]
    assert marks([{"role": "assistant", "content": breakfast}], scheme=lunch["scheme"])[:2] == [0, 0.5]
    assert marks("$1 Nowhere", scheme=lunch["scheme"]) == [LOWEST] * 3


def test_overspending_is_marked_by_how_far_it_goes(lines):
    rows = exercises(tiny(), queries=lines("q.jsonl", [to_port(budget=400).fields()]), requests=0)
    bed = next(row["scheme"] for row in rows if row["prompt"][-1]["content"].endswith("bed:"))
    within, beyond = (marks(answer, scheme=bed) for answer in ("min 1 $100", "min 1 $600"))
    assert within == [1, 1, 1] and beyond[:2] == [0, 0.5] and 0.3 < beyond[2] < 0.6


def test_a_whole_plan_is_marked_by_the_checker():
    trip = Planner(planner="exact").plan("Two of us from Chicago to Austin, March 12-14 2027")
    text = f"Here it is:\n```json\n{json.dumps(trip.plan)}\n```"
    assert marks(text, request=trip.request.fields()) == [1, 1, 1]
    assert marks(text, request=json.dumps(trip.request.changed(budget=trip.cost / 2).fields())) == [
        0,
        0.5,
        pytest.approx(0.5, abs=0.01),
    ]
    assert marks(f"{text} See [1].", request=trip.request.fields(), scheme=None) == [1, 1, 1]
    assert marks("junk", request=trip.request.fields(), answer=text) == [LOWEST] * 3
    assert marks(json.dumps(written_plan()), request=trip.request.fields()) == [0, pytest.approx(0, abs=0.01), 0]


@given(
    st.recursive(
        st.none() | st.text() | st.floats(),
        lambda inner: st.lists(inner) | st.dictionaries(st.just("content"), inner),
        max_leaves=4,
    )
)
def test_garbage_gets_the_lowest_reward(rows, garbage):
    request = {"org": "Denver", "dest": "Austin", "date": "2027-03-12", "days": 3}
    for columns in ({"scheme": [rows[0]["scheme"]]}, {"request": [request]}):
        assert [reward([garbage], prompts=["ignored"], **columns) for reward in REWARDS] == [[LOWEST]] * len(REWARDS)


@needs_torch
def test_the_tree_gives_the_logits_and_gradients_of_separate_sequences():
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    from planloom.llm.spelling import Fork
    from planloom.training.policy import Tree

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    model = LlamaForCausalLM(LlamaConfig(vocab_size=20, initializer_range=0.5, **sizes))
    forks = [Fork(0, tokens, [3, 7, 9]) for tokens in ((1, 2, 3), (1, 2, 4, 5), (6,), (1, 2, 3, 8, 8), (1, 2))]
    tree = Tree(model)
    for fork, logits in zip(forks, tree.logits(forks[:2]) + tree.logits(forks[2:]), strict=True):
        alone = model(torch.tensor([fork.tokens])).logits[0, -1, fork.allowed]
        weights = model.model.layers[0].self_attn.k_proj.weight
        slopes = (torch.autograd.grad(one.sum(), weights, retain_graph=True)[0] for one in (logits, alone))
        assert torch.allclose(logits, alone, atol=1e-4) and torch.allclose(*slopes, atol=1e-3)


@needs_torch
def test_training_survives_ctrl_c_resumes_and_ends_in_a_model_that_plans(model, cli, tmp_path):
    out, words = tmp_path / "run", ("train", "--out", "run", "--requests", "2")
    with (tmp_path / "log").open("w") as log:
        process = subprocess.Popen([sys.executable, "-m", "planloom.cli", *words], cwd=tmp_path, stderr=log)
    while process.poll() is None and "1/400" not in (tmp_path / "log").read_text():
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and (tmp_path / "log").read_text().endswith("Stopped.\n")
    [state] = out.glob("checkpoints/*/trainer_state.json")
    early = json.loads(state.read_text())["log_history"]
    (out / "checkpoints/checkpoint-99").mkdir()  # As a crash while saving leaves it.

    assert cli(*words, "--steps", len(early) + 1).stdout.strip().endswith("model.gguf")
    history = json.loads((out / f"checkpoints/checkpoint-{len(early) + 1}/trainer_state.json").read_text())[
        "log_history"
    ]
    assert history[:-1] == early and any(step["grad_norm"] > 0 for step in history) and (out / "reward.png").exists()
    assert all(step["rewards/validity_reward/mean"] >= 0 for step in history)  # No rollout was marked as garbage.

    trained, prompt = (
        llm.load(out / "model.gguf"),
        Prompt((Message("user", "In 1990, the capital of Italy?"),), "It is"),
    )
    assert trained._chat.prompt(prompt) == model._chat.prompt(prompt)
    assert trained.choose([Ask(prompt, (" Paris.", " Rome."))], Random(0)) == [1]
    assert trained.score(prompt, [" Rome."]) != model.score(prompt, [" Rome."])
    trip = Planner(model=trained, planner="himap").plan("Two of us from Chicago to Austin, March 12-14")
    assert Checker().check(trip.request, trip.plan).valid


@needs_torch
def test_training_refuses_what_it_cannot_use_or_would_overwrite(tmp_path):
    from planloom.training.run import Course, train
    from planloom.travel import InputError

    with pytest.raises(llm.ModelError, match="needs safetensors"):
        train(tmp_path, Course(model="some.gguf"))
    (tmp_path / "model.gguf").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train(tmp_path)
    (tmp_path / "course.json").write_text("{}")
    (tmp_path / "checkpoints/checkpoint-1").mkdir(parents=True)
    (tmp_path / "checkpoints/checkpoint-1/trainer_state.json").write_text('{"global_step": 1}')
    with pytest.raises(InputError, match="other settings"):
        train(tmp_path)
    assert (tmp_path / "model.gguf").read_text() == "mine"
