"""Runs in a peer's environment. For each line of fits on standard input, prints the seconds that they took."""

import json
import logging
import sys
import time
import warnings

import numpy as np


def arrays(case: dict, *names: str) -> dict:
    return {name: np.array(case[name]) for name in names if name in case}


def statsforecast(name: str, case: dict) -> np.ndarray:
    from statsforecast import models

    settings = {"AutoETS": {"season_length": 12}, "MSTL": {"season_length": [7, 365]}}.get(name, {})
    return getattr(models, name)(**settings).forecast(h=case["h"], **arrays(case, "y", "X", "X_future"))["mean"]


def prophet(name: str, case: dict) -> np.ndarray:
    import pandas as pd
    from prophet import Prophet

    model = Prophet(uncertainty_samples=0).add_country_holidays("US")
    model.fit(pd.DataFrame({"ds": case["dates"], "y": case["y"]}))
    return model.predict(model.make_future_dataframe(case["h"], include_history=False))["yhat"].to_numpy()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    name = sys.argv[1]
    fit = prophet if name == "Prophet" else statsforecast
    for line in sys.stdin:
        cases = json.loads(line)
        started = time.perf_counter()
        forecasts = [fit(name, case) for case in cases]
        seconds = time.perf_counter() - started
        assert all(np.isfinite(forecast).all() for forecast in forecasts)
        print(seconds, flush=True)
