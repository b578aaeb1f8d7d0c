"""The processes that take heavy work off the event loop."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from tests.support.problems import refusal
from tests.support.processes import is_running
from tests.support.waiting import wait_until

HEAVY = b"stop,riders\n" + b"".join(b"stop %d,%d\n" % (row, row) for row in range(10_000))


def upload(service, content=HEAVY):
    return service.http.post("/datasets", content=content)


def test_helpers_start_late_ignore_the_users_files_are_replaced_and_end_with_the_api(embedded):
    for module in ("app", "models", "random", "pickle"):
        (embedded.folder / f"{module}.py").write_text("raise SystemExit('the user\\'s own file')")
    service = embedded.serve(workers=0)
    assert service.children() == []
    assert upload(service).json()["n_rows"] == 10_000

    (helper,) = service.children()
    idle = helper.cpu_times().user
    with ThreadPoolExecutor(1) as pool:
        stuck = pool.submit(upload, service, HEAVY + b"stop 1,1\n" * 900_000)
        wait_until(lambda: helper.cpu_times().user > idle + 0.02, "the helper to start on it")
        helper.suspend()
        assert service.http.post("/datasets", json={"rows": [{"a": 1}]}).status_code == 201
        helper.kill()
        assert refusal(stuck.result()) == (503, "helper_lost")
    assert upload(service).status_code == 201

    (helper,) = service.children()
    service.process.kill()
    wait_until(lambda: not is_running(helper), "the helper to end")


def test_the_api_starts_without_the_slow_libraries():
    script = "import sys, app.api.main; print(*{'matplotlib', 'pandas', 'scipy', 'sklearn'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
