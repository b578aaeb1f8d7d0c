import re
import signal
import subprocess

import psutil
import pytest

from tests.support.processes import SWARMCAST, environment, is_running
from tests.support.waiting import PATIENCE_SECONDS, wait_until


@pytest.fixture
def demo(tmp_path):
    """It runs among a user's own files and settings, and has `tmp_path / "temp"` for its temporary folder."""
    for folder in ("work", "temp"):
        (tmp_path / folder).mkdir()
    for module in ("app", "models", "worker", "examples"):
        (tmp_path / "work" / f"{module}.py").write_text("raise SystemExit('the wrong module')")
    settings = environment(database_url=f"sqlite:///{tmp_path}/work/real.db", api_key="other", workers=0)
    env = settings | {"TMPDIR": str(tmp_path / "temp"), "FORCE_COLOR": ""}
    with psutil.Popen(
        [SWARMCAST, "demo"], cwd=tmp_path / "work", env=env, stdout=subprocess.PIPE, text=True
    ) as process:
        assert any("It listens at" in line for line in process.stdout)
        process.started = process.children(recursive=True)
        assert process.started
        yield process


def test_the_demo_forecasts_and_leaves_nothing_behind(demo, tmp_path):
    output = demo.stdout.read()
    assert demo.wait(PATIENCE_SECONDS) == 0
    cars, fares = output.split("with MIV-SSA-BP")
    for part, method in ((cars, "pso-bp"), (fares, "miv-ssa-bp")):
        assert "100% succeeded" in part
        assert re.search(rf"^{method} +[\d.]+%.*\nnaive \(baseline\) +[\d.]+%", part, re.MULTILINE)
    paths = re.findall(r"([\d.]+) \(([\d.]+) to ([\d.]+)\)", re.search(r"^2035 .*", cars, re.MULTILINE)[0])
    assert [float(lower) < float(value) < float(upper) for value, lower, upper in paths] == [True] * 3
    assert 3.02 < float(paths[0][0]) < float(paths[1][0]) < float(paths[2][0])
    assert float(paths[2][0]) > 1.2 * float(paths[0][0])
    assert "The data is synthetic" in fares
    assert len(re.findall(r"^Synthetic A +2026 ", fares, re.MULTILINE)) == 2
    assert "seasonal-naive (baseline)" in fares
    assert len(re.findall(r"^(?:Rail +)?2023-\d\d", fares, re.MULTILINE)) == 12
    assert not any(map(is_running, demo.started))
    assert sorted(path.suffix for path in tmp_path.glob("*/*")) == [".py"] * 4


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_its_service_ends_however_the_demo_does(demo, tmp_path, stop):
    demo.send_signal(stop)
    demo.wait(PATIENCE_SECONDS)
    wait_until(lambda: not any(map(is_running, demo.started)), "the demo's service to stop")
    if stop == signal.SIGTERM:
        assert list((tmp_path / "temp").iterdir()) == []
