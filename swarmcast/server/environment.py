"""The process's environment, which the workers inherit. It must be set before numpy is imported."""

import os
from collections.abc import Mapping

import click
from pydantic import ValidationError

from app.settings import ENV_PREFIX, Settings

# Several BLAS threads per process make small solves many times slower, and change the last bits of a result.
_THREAD_COUNTS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")


def load_settings(options: Mapping[str, object]) -> Settings:
    """An option that was given takes the place of its variable."""
    os.environ.update({ENV_PREFIX + name.upper(): str(value) for name, value in options.items() if value is not None})
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # Celery would prefer another project's broker to ours
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"{ENV_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise click.ClickException("; ".join(faults)) from None
