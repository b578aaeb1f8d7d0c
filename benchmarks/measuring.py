"""What the speed benchmarks share: taking turns, reading peak memory, and showing a ratio beside its target."""

import os
import platform
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import psutil
from rich.console import Console
from rich.table import Table

ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

Figures = dict[str, dict[str, str]]
"""A table's cells, by column and then by row."""

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Ratio:
    work: str
    ours: str
    peer: str
    ratio: float
    """Above 1 where swarmcast is ahead."""
    target: float | None
    peak_bytes: int | None = None
    """swarmcast's."""


def in_turns(rivals: Mapping[str, Callable[[], _Result]], rounds: int) -> dict[str, list[_Result]]:
    """Each rival's results. They alternate, so that a slow spell of the machine falls on all alike."""
    results: dict[str, list[_Result]] = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, measure in rivals.items():
            results[name].append(measure())
    return results


def seconds_of(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def peak_bytes(processes: Iterable[psutil.Process]) -> int:
    """The sum of each process's highest resident memory. Only Linux records that; elsewhere, the present one."""
    if not psutil.LINUX:
        return sum(process.memory_info().rss for process in processes)
    total = 0
    for process in processes:
        status = Path(f"/proc/{process.pid}/status").read_text()
        total += 1024 * int(status.partition("VmHWM:")[2].split()[0])
    return total


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def megabytes(count: int | None) -> str:
    return "" if count is None else f"{count / 1e6:,.0f} MB"


def machine() -> str:
    return (
        f"{os.cpu_count()} cores, {platform.system()} {platform.machine()}, Python {platform.python_version()}, "
        f"load {psutil.getloadavg()[0]:.1f}"
    )


def show(ratios: Iterable[Ratio]) -> None:
    table = Table("work", "swarmcast", "peer", "ratio", "target", "", "peak memory", caption=machine())
    for row in ratios:
        target = (
            ("", "") if row.target is None else (f"{row.target:g}x", "met" if row.ratio >= row.target else "MISSED")
        )
        table.add_row(row.work, row.ours, row.peer, f"{row.ratio:.2f}x", *target, megabytes(row.peak_bytes))
    Console(width=170, highlight=False).print(table)


def show_figures(title: str, figures: Figures) -> None:
    table = Table("", *figures, title=title, caption=machine())
    for row in dict.fromkeys(row for column in figures.values() for row in column):
        table.add_row(row, *(column.get(row, "") for column in figures.values()))
    Console(width=170, highlight=False).print(table)
