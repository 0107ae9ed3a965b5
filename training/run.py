"""One training run, in a folder of its own: checkpoints, a plot of the reward, and the GGUF file."""

import json
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic
from typing import Any

import numpy as np
import torch
from filelock import FileLock, Timeout
from huggingface_hub import constants as hub
from matplotlib.figure import Figure
from peft import LoraConfig
from safetensors import SafetensorError
from transformers import AutoModelForCausalLM, AutoTokenizer, ProgressCallback, TrainerCallback
from trl.trainer.grpo_config import GRPOConfig

from .. import llm
from ..llm.chat import Chat
from ..llm.convert import convert
from ..llm.interrupts import interrupts_held
from ..llm.names import TOKENIZER_FILES
from ..llm.native import open_model
from ..llm.store import weights_folder
from ..travel import InputError, load_catalogue
from .anchor import Anchor
from .exercises import recorded
from .grpo import PlannerTrainer
from .rewards import REWARDS

log = logging.getLogger(__name__)

PROMPTS, ANSWERS = 6, 16  # In one step, and to one prompt. Answers share their tokens, so many cost little.
RANK, LEARNING_RATE = 16, 6e-4
ADAPTED = 0.6  # The top share of the layers. The backward pass stops there, which saves a fifth of a step.
DECAY = 0.4  # The last share of the steps, over which the learning rate falls to zero.
SAVE_EVERY, SMOOTHING = 20, 20  # steps


@dataclass(frozen=True)
class Course:
    """What is learnt, and from what. A run resumes only with the same course."""

    model: str = llm.DEFAULT_MODEL
    data: str | None = None
    queries: str | None = None
    requests: int = 200
    seed: int = 0


def train(out: str | Path, course: Course | None = None, *, steps: int = 400, minutes: float = 60) -> Path:
    """Train until `steps` are done or `minutes` have passed, and return the GGUF file. A second call goes on."""
    out, course, deadline = Path(out).expanduser(), course or Course(), monotonic() + 60 * minutes
    with _own_folder(out, course), _write_errors(out):
        base, catalogue = weights_folder(course.model), load_catalogue(course.data)
        if len(exercises := recorded(catalogue, course.queries, course.requests, course.seed)) < PROMPTS:
            raise InputError("There is too little to train on; ask for more requests.")
        (out / "course.json").write_text(json.dumps(asdict(course)), encoding="utf-8")
        chat = Chat(*open_model(llm.fetch(course.model), weights=False))
        model = AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32)
        layers = model.config.num_hidden_layers
        trainer = PlannerTrainer(
            exercises,
            chat,
            Anchor(catalogue, chat),
            model=model,
            processing_class=AutoTokenizer.from_pretrained(base),
            args=_settings(out, course, steps),
            peft_config=LoraConfig(
                r=RANK,
                lora_alpha=2 * RANK,
                target_modules=[f"{name}_proj" for name in ("q", "k", "v", "o", "gate", "up", "down")],
                layers_to_transform=list(range(layers - round(ADAPTED * layers), layers)),
            ),
            callbacks=[_Plot(out / "reward.png")],
        )
        trainer.remove_callback(ProgressCallback)
        trainer.add_callback(_Progress())
        log.info("Training on %d prompts, on the %s.", len(exercises), trainer.accelerator.device.type.upper())
        with interrupts_held() as interrupted:
            trainer.add_callback(_Stop(deadline, interrupted))
            trainer.train(resume_from_checkpoint=_last_checkpoint(out))
        log.info("Trained for %d steps in all.", trainer.state.global_step)
        return _export(trainer.model, base, out)


@contextmanager
def _write_errors(out: Path) -> Iterator[None]:
    """safetensors and torch report a full disk by errors of their own."""
    try:
        yield
    except (SafetensorError, RuntimeError) as error:
        if isinstance(error, SafetensorError) or "inline_container" in str(error):
            raise OSError(f"Cannot read or write weights in {out}: {error}") from None
        raise


@contextmanager
def _own_folder(out: Path, course: Course) -> Iterator[None]:
    stored = out / "course.json"
    if out.is_dir() and not stored.exists() and any(one.name != ".lock" for one in out.iterdir()):
        raise InputError(f"{out} holds other files. Give a new folder.")
    out.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(out / ".lock", timeout=0):
            if _last_checkpoint(out) and (earlier := stored.read_text(encoding="utf-8")) != json.dumps(asdict(course)):
                raise InputError(f"{out} holds a run with other settings: {earlier}. Give those, or a new folder.")
            yield
    except Timeout:
        raise InputError(f"Another run is training in {out}.") from None


def _settings(out: Path, course: Course, steps: int) -> GRPOConfig:
    hub.HF_HUB_DISABLE_TELEMETRY = True  # Planloom reports to nobody, and the variable is read only at import.
    os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
    return GRPOConfig(
        output_dir=str(out / "checkpoints"),
        seed=course.seed % 2**32,
        max_steps=steps,
        per_device_train_batch_size=PROMPTS * ANSWERS,
        num_generations=ANSWERS,
        reward_weights=list(REWARDS.values()),
        shuffle_dataset=False,
        scale_rewards="none",  # A group that differs only slightly should weigh only slightly.
        learning_rate=LEARNING_RATE,
        lr_scheduler_type="warmup_stable_decay",  # Steady for most of the way, so that a run can be made longer.
        lr_scheduler_kwargs={"num_decay_steps": round(DECAY * steps), "decay_type": "linear"},
        warmup_steps=min(5, steps // 10),
        bf16=False,
        activation_checkpointing=False,
        dataloader_pin_memory=False,
        logging_steps=1,
        save_steps=SAVE_EVERY,
        save_total_limit=2,
        disable_tqdm=False,
        report_to="none",
    )


def _last_checkpoint(out: Path) -> str | None:
    """The trainer's state is written last, so a checkpoint whose state reads is whole."""
    whole = {}
    for state in out.glob("checkpoints/checkpoint-*/trainer_state.json"):
        try:
            whole[json.loads(state.read_bytes())["global_step"]] = str(state.parent)
        except ValueError:
            continue
    return whole[max(whole)] if whole else None


def _export(model: Any, base: Path, out: Path) -> Path:
    with TemporaryDirectory(dir=out) as name:
        scratch = Path(name)
        model.merge_and_unload().save_pretrained(scratch)
        for file in (base / one for one in TOKENIZER_FILES if (base / one).exists()):
            shutil.copyfile(file, scratch / file.name)
        return convert(scratch, scratch, "Q8_0").replace(out / "model.gguf")


class _Stop(TrainerCallback):
    """Ends the run, with a checkpoint, when the time is up or after Ctrl-C."""

    def __init__(self, deadline: float, interrupted: Event) -> None:
        self._deadline, self._interrupted = deadline, interrupted

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        if self._interrupted.is_set() or monotonic() > self._deadline:
            control.should_training_stop = control.should_save = True


class _Progress(ProgressCallback):
    """The bar, with the latest reward beside it in place of a line of figures for each step."""

    def on_log(self, args: Any, state: Any, control: Any, logs: Any = None, **_: Any) -> None:
        if self.training_bar is not None and "reward" in logs:
            self.training_bar.set_postfix(reward=f"{logs['reward']:.2f}", refresh=False)


class _Plot(TrainerCallback):
    def __init__(self, file: Path) -> None:
        self._file = file

    def on_save(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        history, figure = [one for one in state.log_history if "reward" in one], Figure((7, 4), layout="constrained")
        axes = figure.subplots()
        for name in (reward.__name__ for reward in REWARDS):
            values = [one[f"rewards/{name}/mean"] for one in history]
            means = [np.mean(values[max(end - SMOOTHING, 0) : end]) for end in range(1, len(values) + 1)]
            axes.plot([one["step"] for one in history], means, label=name)
        axes.set(xlabel="Step", ylabel=f"Mean of the last {SMOOTHING} steps", ylim=(0, 1.02))
        axes.legend()
        figure.savefig(self._file, dpi=90)
