import asyncio
import subprocess
import sys
import time

from app.services.offload import Offloader


def hold(_content, signal):
    while not signal.exists():
        time.sleep(0.01)


def test_small_work_does_not_wait_behind_bulky_work(tmp_path):
    signal = tmp_path / "small work is done"

    async def both():
        offloader = Offloader()
        bulky = [asyncio.create_task(offloader.run(hold, bytes(3_000_000), signal, heavy=True)) for _ in range(4)]
        await asyncio.sleep(0)
        await asyncio.wait_for(offloader.run(signal.touch, heavy=True), 90)
        await asyncio.gather(*bulky)

    asyncio.run(both())
    assert signal.exists()


def test_helpers_work_when_the_main_module_is_no_file():
    """As under pip's launcher for Windows."""
    program = (
        "import asyncio\n"
        "from app.services.offload import Offloader\n"
        "from app.services.drafting import ReadingOptions, draft_from_file\n"
        "print(asyncio.run(Offloader().run(draft_from_file, b'cars\\n1\\n2\\n', ReadingOptions(), heavy=True)).n_rows)"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "2\n", run.stderr
