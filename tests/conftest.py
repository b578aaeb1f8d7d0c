"""Real services and servers for every test that needs one."""

import os
import shutil

import pytest

# Before numpy loads: results here must match the workers' to the last bit.
os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
for variable in [name for name in os.environ if name.startswith(("SWARMCAST_", "CELERY_"))]:
    del os.environ[variable]  # a test must never reach the developer's own service or database

from tests.support.backends import Backend  # noqa: E402
from tests.support.servers import Postgres, Redis, postgres_programs  # noqa: E402


@pytest.fixture(scope="session")
def service(tmp_path_factory):
    """A live embedded service with one worker, shared by many tests: use names of your own, and do it no harm."""
    with Backend(tmp_path_factory.mktemp("service")) as backend:
        yield backend.serve()


@pytest.fixture(scope="session")
def postgres():
    if postgres_programs() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server


@pytest.fixture
def redis():
    if shutil.which("redis-server") is None:
        pytest.skip("Redis is not installed")
    with Redis() as server:
        yield server


@pytest.fixture
def embedded(tmp_path):
    """An empty SQLite backend."""
    with Backend(tmp_path) as backend:
        yield backend
        _print_logs(backend)


@pytest.fixture
def distributed(tmp_path, postgres, redis):
    """An empty PostgreSQL and Redis backend."""
    with Backend(tmp_path, postgres=postgres, redis=redis) as backend:
        yield backend
        _print_logs(backend)


@pytest.fixture(params=["embedded", "distributed"], ids=["sqlite", "postgres"])
def backend(request):
    """Each backend in turn."""
    return request.getfixturevalue(request.param)


def _print_logs(backend):
    """pytest shows them if the test failed."""
    for command in backend.commands:
        print(command.log[-8000:])


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_if_skipped_in_ci((yield))


def _fail_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"CI must run every test. {report.longrepr[2]}"
    return report
