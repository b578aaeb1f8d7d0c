"""Runs in statsforecast's environment. For each line of cases on standard input, prints the seconds that they took."""

import json
import sys
import time
import warnings

import numpy as np
from statsforecast.models import AutoARIMA

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        cases = [
            {name: np.array(value) if isinstance(value, list) else value for name, value in case.items()}
            for case in json.loads(line)
        ]
        started = time.perf_counter()
        forecasts = [AutoARIMA().forecast(**case)["mean"] for case in cases]
        seconds = time.perf_counter() - started
        assert all(np.isfinite(forecast).all() for forecast in forecasts)
        print(seconds, flush=True)
