"""The sections of params.yaml that say which agents to train and how to judge them."""

import re
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    ValidationError,
)

from radarlib.agents.config import AgentConfig
from radarlib.base import Config, InputError, explain
from radarlib.pipeline.params import merge


def _distinct(values: list[Any]) -> list[Any]:
    if not values or len(set(values)) < len(values):
        raise ValueError("give one value or more, each once")
    return values


def _function(text: str) -> str:
    """As `pkgutil.resolve_name` takes it. A path such as own/mine.py:train is taken too."""
    dotted = re.sub(r"\.py(?=:)", "", text.strip().removeprefix("./")).replace("/", ".")
    if not re.fullmatch(r"(?!\d)\w+(\.(?!\d)\w+)*[.:](?!\d)\w+", dotted):
        raise ValueError("name a function in the project's folder, as in own.example:agent")
    return dotted


Function = Annotated[str, AfterValidator(_function)]
Seeds = Annotated[list[NonNegativeInt], AfterValidator(_distinct)]
Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9 ._-]*$")]  # also names a file


class Variant(Config):
    """An agent that differs from `meta-rl`."""

    agent: dict[str, Any] = Field(default_factory=dict)  # changes to the section `agent`
    actions: list[str] | None = Field(default=None, min_length=1)  # some of the section `actions`
    from_tuned: bool = False


class Experiments(Config):
    in_distribution_people: int = Field(ge=1)
    seeds: Seeds
    comparators: dict[Name, Variant]
    ablation_seeds: Seeds
    reward_scales: Annotated[list[PositiveFloat], AfterValidator(_distinct)]
    ablations: dict[Name, Variant]
    own: Annotated[dict[Name, Function], BeforeValidator(lambda own: own or {})] = Field(
        default_factory=dict
    )


class OodConfig(Config):
    paper_alpha: float
    alphas: tuple[float, float, Annotated[int, Field(ge=2, le=10_000)]]
    flag_memory_s: float = Field(gt=0)


class CountingConfig(Config):
    agent: dict[str, Any]  # changes to the section `agent`
    generations: int = Field(ge=1)
    copies: int = Field(ge=1, le=100)
    least_share: float = Field(gt=0, le=1)


class ControlConfig(Config):
    train_db: list[PositiveFloat] = Field(min_length=1, max_length=100)
    test_db: list[PositiveFloat] = Field(min_length=1, max_length=100)
    spread_db: float = Field(ge=0)
    margin_db: float = Field(ge=0)
    recordings: int = Field(ge=4, le=1000)
    frames: int = Field(ge=10, le=100_000)


class Search(Config):
    seeds: Seeds
    candidates: dict[Name, list[dict[str, Any]]]


class Trial(NamedTuple):
    """One agent to train, once for each seed."""

    name: str
    kind: str  # method, reward scale or ablation
    seeds: list[int]
    agent: AgentConfig
    ranges: dict[str, Any]
    from_tuned: bool


def _trial(params: dict[str, Any], name: str, kind: str, seeds: list[int], of: Variant) -> Trial:
    place = f"params.yaml: experiments: {name}"
    try:
        agent = AgentConfig(
            **{"reward": params.get("reward", "paper")} | merge(params["agent"], of.agent)
        )
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error, 'agent.')}") from None
    if unknown := set(of.actions or []) - set(params["actions"]):
        raise InputError(f"{place}: {', '.join(sorted(unknown))} is not in the section actions")
    ranges = {key: params["actions"][key] for key in of.actions or params["actions"]}
    return Trial(name, kind, seeds, agent, ranges, of.from_tuned)


def plan_trials(params: dict[str, Any]) -> list[Trial]:
    """Every agent that the sections `agent`, `actions` and `experiments` ask for."""
    plan = Experiments(**params["experiments"])
    methods = [("meta-rl", Variant()), *plan.comparators.items()]
    scales = [
        (f"scale {scale:g}", Variant(agent={"schedule": {"reward_scale": scale}}))
        for scale in plan.reward_scales
    ]
    groups = [
        ("method", plan.seeds, methods),
        ("reward scale", plan.ablation_seeds, scales),
        ("ablation", plan.ablation_seeds, list(plan.ablations.items())),
    ]
    trials = [
        _trial(params, name, kind, seeds, variant)
        for kind, seeds, variants in groups
        for name, variant in variants
    ]
    names = ["textbook", "tuned", "learned", "ti", *plan.own, *(trial.name for trial in trials)]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InputError(f"params.yaml: experiments: the name {repeated.pop()} is already taken")
    return trials


def counting_params(params: dict[str, Any]) -> dict[str, Any]:
    """`params` as they apply to the counting set, whose labels give only the count term."""
    config = CountingConfig(**params["counting"])
    return merge(
        params,
        {"agent": config.agent, "reward": "count", "tuning": {"generations": config.generations}},
    )
