"""The train command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import flags
from .extras import needing


def train(
    out: Annotated[Path, Option(help="A folder for checkpoints, reward.png and model.gguf. A second run resumes it.")],
    data: flags.Data = None,
    queries: Annotated[Path | None, Option(help="Queries to train on too, such as TravelPlanner's train.csv.")] = None,
    model: Annotated[
        str | None, Option(metavar="NAME|PATH", help="A Hugging Face repository or a folder, with safetensors weights.")
    ] = None,
    requests: Annotated[int, Option(min=0, max=100_000, help="Requests to draw from the catalogue.")] = 200,
    steps: Annotated[int, Option(min=1, help="Stop after this many steps in all.")] = 400,
    minutes: Annotated[float, Option(min=0, help="Stop sooner if this run has taken so long.")] = 60,
    seed: Annotated[int, Option(help="For the requests and the sampling.")] = 0,
) -> None:
    """Train a model to be a better proposer, with GRPO on the checker's rewards."""
    run = needing("..training.run", "train")
    paths = (path and str(path.expanduser().resolve()) for path in (data, queries))
    course = run.Course(model or run.Course.model, *paths, requests, seed)
    print(run.train(out, course, steps=steps, minutes=minutes))
