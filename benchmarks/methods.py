"""Every method that the runner knows, by name, and the groups that the papers compare."""

from dataclasses import dataclass, replace
from typing import Any

from baselines import Baseline

from planloom.engine import PUBLISHED, HeuristicProposer, Method, RandomProposer
from planloom.llm import LanguageModel
from planloom.travel import Catalogue, Planner, Request, Trip

BASELINES = ("direct", "cot", "modulo", "sequential")
PROPOSERS = {"heuristic": HeuristicProposer(), "random": RandomProposer()}
VARIANTS = {
    "dppm": Method(),
    "himap": Method(),
    "exact": Method(),
    "dppm-published": PUBLISHED,
    "dppm-no-global-instruction": replace(PUBLISHED, global_instruction=False),
    "dppm-no-verification": replace(PUBLISHED, verification=False),
    "dppm-no-product": replace(PUBLISHED, product=False),
    "dppm-with-pruning": replace(PUBLISHED, pruning=True),
    "himap-published": PUBLISHED,
    "himap-no-coordinator": replace(PUBLISHED, coordinator=False),
    "himap-no-monitor": replace(PUBLISHED, monitor=False),
    "himap-no-bargaining": replace(PUBLISHED, bargaining=False),
    "himap-with-allocation": replace(PUBLISHED, solver_allocation=True),
}
ABLATIONS = [name for name in VARIANTS if "-" in name]
GROUPS = {
    "main": [*BASELINES, "dppm-published", "himap-published", "dppm", "himap", "exact"],
    "ablations": ABLATIONS,
    "proposers": [f"{name}:{proposer}" for name in (*ABLATIONS, "dppm", "himap") for proposer in PROPOSERS],
}
# Final pass rates on the validation set (HiMAP: on the test set), from the papers.
PUBLISHED_RATES = {
    "direct": "2.8 (32B), 17.8 (671B)",
    "cot": "0.6 (32B), 25.0 (671B)",
    "modulo": "36.7 (32B), 57.8 (671B)",
    "sequential": "44.0 (8B, trained)",
    "dppm-published": "58.9 (32B), 87.2 (671B)",
    "dppm-no-global-instruction": "49.4 (32B)",
    "dppm-no-verification": "20.0 (32B)",
    "dppm-no-product": "46.1 (32B)",
    "himap-published": "52.7 (8B, trained)",
}


@dataclass(frozen=True)
class Named:
    """A method, with `:heuristic` or `:random` after a planner's name for that proposer in the model's place."""

    name: str

    def __post_init__(self) -> None:
        if self.name not in BASELINES and not (self.variant in VARIANTS and self.proposer in ("", *PROPOSERS)):
            raise ValueError(
                f"Unknown method {self.name!r}; choose from {', '.join((*GROUPS, *BASELINES, *VARIANTS))}."
            )

    @property
    def variant(self) -> str:
        return self.name.partition(":")[0]

    @property
    def proposer(self) -> str:
        return self.name.partition(":")[2]

    @property
    def needs_model(self) -> bool:
        return not self.proposer and self.name != "exact"

    @property
    def is_helped(self) -> bool:
        return self.variant in VARIANTS and VARIANTS[self.variant].pruning

    def plan(
        self, request: Request | str, catalogue: Catalogue, model: LanguageModel | None, seed: int, **options: Any
    ) -> Trip:
        if self.name in BASELINES:
            return Baseline(request, catalogue, model, seed).plan(self.name)
        planner = Planner(
            catalogue,
            planner=self.variant.partition("-")[0],
            model=model if self.needs_model else "none",
            proposer=PROPOSERS.get(self.proposer),
            tune={"method": VARIANTS[self.variant]},
            seed=seed,
            **options,
        )
        return planner.plan(request)


def named(names: list[str]) -> list[Named]:
    return [Named(one) for one in dict.fromkeys(one for name in names for one in GROUPS.get(name, [name]))]
