"""The Python client and the command line. The client loads on first use, so that `swarmcast --help` is instant."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swarmcast.client import (
        Client,
        Comparison,
        Dataset,
        FareAdjustment,
        FarePlan,
        Forecast,
        Job,
        JobFailedError,
        Model,
        NotFoundError,
        Predictions,
        ServiceError,
        SwarmcastError,
        Tracking,
        UnreachableError,
        WaitTimeoutError,
    )
else:  # hidden from type checkers, which would otherwise accept any misspelt name

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'swarmcast' has no attribute {name!r}")
        return getattr(import_module("swarmcast.client"), name)


__all__ = [
    "Client",
    "Comparison",
    "Dataset",
    "FareAdjustment",
    "FarePlan",
    "Forecast",
    "Job",
    "JobFailedError",
    "Model",
    "NotFoundError",
    "Predictions",
    "ServiceError",
    "SwarmcastError",
    "Tracking",
    "UnreachableError",
    "WaitTimeoutError",
]
