"""`make bench`: every speed ratio beside its target."""

import sys

from benchmarks import serving, training, turnaround
from benchmarks.measuring import show

if __name__ == "__main__":
    ratios = []
    for benchmark in (training, turnaround, serving):
        print(f"Running {benchmark.__name__}", file=sys.stderr)
        ratios += benchmark.measure()
    show(ratios)
