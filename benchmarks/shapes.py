"""How often 80% intervals hold the truth on simulated series of awkward shapes. All of the data is synthetic.

python -m benchmarks.shapes [--method pso-bp] [--series 100] [--first-seed 0] [--monthly] [SHAPE ...]
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.random import Generator

from models.core.schema import Floats
from models.core.table import Cell, Column, Table
from models.jobs.plan import validate
from models.jobs.training import train
from models.serving.prediction import Predictor
from models.spec import Spec


@dataclass(frozen=True)
class Frame:
    """How many rows a model is given, how many it is asked for, and how many make a year."""

    given: int = 24
    ahead: int = 5
    year: int = 1

    @property
    def steps(self) -> Floats:
        return np.arange(self.given + self.ahead, dtype=float)

    def times(self) -> list[Cell]:
        if self.year == 1:
            return list(range(2000, 2000 + len(self.steps)))
        return [f"{2015 + step // 12}-{step % 12 + 1:02}-01" for step in range(len(self.steps))]


YEARLY, MONTHLY = Frame(), Frame(96, 12, 12)


def season(frame: Frame) -> Floats:
    return np.exp(0.1 * np.sin(2 * np.pi * frame.steps / frame.year))


def steady(random: Generator, frame: Frame) -> Floats:
    """3% a year, with 1% noise."""
    return 100 * 1.03 ** (frame.steps / frame.year) * season(frame) * random.normal(1, 0.01, len(frame.steps))


def wandering(random: Generator, frame: Frame) -> Floats:
    """The same, with a random walk of 2% a year."""
    return steady(random, frame) * np.exp(random.normal(0, 0.02 / frame.year**0.5, len(frame.steps)).cumsum())


def either(random: Generator, frame: Frame) -> Floats:
    return (steady, wandering)[random.integers(2)](random, frame)


def _some_row(random: Generator, frame: Frame) -> int:
    return int(random.integers(frame.given // 2, frame.given - 2 * frame.year))


def outlier(random: Generator, frame: Frame) -> Floats:
    return either(random, frame) * np.where(frame.steps == _some_row(random, frame), random.choice([0, 0.35, 10]), 1)


def step(random: Generator, frame: Frame) -> Floats:
    return either(random, frame) * np.where(frame.steps >= _some_row(random, frame), random.choice([0.6, 0.8, 1.4]), 1)


def _collapse(random: Generator, frame: Frame, years_ago: int) -> Floats:
    """A fall of 40-80% that halves every year or so, and leaves up to 15% for good."""
    years = (frame.steps - frame.given) / frame.year + years_ago
    depth, lasting = np.log(random.uniform(0.2, 0.6)), np.log(random.uniform(0.85, 1))
    gap = lasting + (depth - lasting) * 0.5 ** (years.clip(0) / random.uniform(0.6, 1.6))
    return either(random, frame) * np.exp(gap * (years >= 0))


def recovered(random: Generator, frame: Frame) -> Floats:
    return _collapse(random, frame, 6 if frame.year > 1 else 9)


def recovering(random: Generator, frame: Frame) -> Floats:
    return _collapse(random, frame, int(random.integers(2, 5)))


def last_row(random: Generator, frame: Frame) -> Floats:
    """A jump in the last row, which lasts half of the time."""
    off = (frame.steps == frame.given - 1) | ((frame.steps >= frame.given) & (random.random() < 0.5))
    return either(random, frame) * np.where(off, random.choice([0.35, 0.7, 1.4, 10]), 1)


def noise(random: Generator, frame: Frame) -> Floats:
    return random.normal(500, 30, len(frame.steps))


def autoregression(random: Generator, frame: Frame) -> Floats:
    shocks = random.normal(0, 30, len(frame.steps))
    return 500 + np.convolve(shocks, 0.5**frame.steps)[: len(shocks)]


def counts(mean: float) -> Callable[[Generator, Frame], Floats]:
    return lambda random, frame: random.poisson(mean, len(frame.steps)).astype(float)


def intermittent(random: Generator, frame: Frame) -> Floats:
    return np.where(random.random(len(frame.steps)) < 0.3, random.uniform(200, 450, len(frame.steps)), 0.001)


def launch(random: Generator, frame: Frame) -> Floats:
    return either(random, frame) * (frame.steps >= frame.given // 3)


def through_zero(random: Generator, frame: Frame) -> Floats:
    return 10 * (frame.given - 0.5 - frame.steps) / frame.year + random.normal(0, 1, len(frame.steps)).cumsum()


def share(random: Generator, frame: Frame) -> Floats:
    """A logistic curve that has reached 80-97%."""
    odds = random.uniform(1.4, 3.5) + 4 * (frame.steps / frame.given - 1)
    return 100 / (1 + np.exp(-odds - random.normal(0, 0.06, len(odds)).cumsum()))


@dataclass(frozen=True)
class Shape:
    draw: Callable[[Generator, Frame], Floats]
    spec: dict[str, Any] = field(default_factory=dict)


SHAPES = {
    **{draw.__name__: Shape(draw) for draw in (steady, wandering, outlier, step, recovered, recovering, last_row)},
    **{draw.__name__: Shape(draw) for draw in (noise, autoregression, intermittent, launch)},
    "counts_0.5": Shape(counts(0.5)),
    "counts_3": Shape(counts(3)),
    "through_zero": Shape(through_zero, {"floor": -1000}),
    "share": Shape(share, {"ceiling": 100}),
}


def coverage(
    shape: Shape, series: int, method: str = "auto", frame: Frame = YEARLY, first_seed: int = 0
) -> tuple[Floats, float]:
    """The share of intervals that held at each horizon, and the mean absolute error over the mean value."""
    held, errors, times = [], [], frame.times()
    for seed in range(first_seed, first_seed + series):
        random = np.random.default_rng(seed)
        values = shape.draw(random, frame)
        # The methods that screen drivers need one.
        drivers = {"price": np.exp(random.normal(0, 0.03, len(values)).cumsum())} if method.startswith("miv") else {}
        given = {name: column[: frame.given].tolist() for name, column in {**drivers, "riders": values}.items()}
        time = Column("time", "integer" if frame.year == 1 else "date", times[: frame.given])
        table = Table((time, *(Column(name, "number", column) for name, column in given.items())))
        spec = Spec.model_validate({"target": "riders", "time": "time", "method": method, "seed": 0, **shape.spec})
        asked = {name: column[frame.given :].tolist() for name, column in drivers.items()}
        answer = Predictor(train(validate(table, spec))).predict({"time": times[frame.given :], **asked})
        truth = values[frame.given :]
        held.append((answer.lower <= truth) & (truth <= answer.upper))
        errors.append((np.abs(answer.value - truth).mean(), np.abs(truth).mean()))
    return np.mean(held, axis=0), float(np.divide(*np.sum(errors, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES))
    parser.add_argument("--method", default="auto")
    parser.add_argument("--series", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--monthly", action="store_true")
    arguments = parser.parse_args()
    print(f"{'shape':16}{'covered':>8}{'first':>7}{'last':>7}{'error':>8}")
    for name in arguments.shapes:
        held, error = coverage(
            SHAPES[name],
            arguments.series,
            arguments.method,
            MONTHLY if arguments.monthly else YEARLY,
            arguments.first_seed,
        )
        print(f"{name:16}{held.mean():8.0%}{held[0]:7.0%}{held[-1]:7.0%}{error:8.1%}", flush=True)


if __name__ == "__main__":
    main()
