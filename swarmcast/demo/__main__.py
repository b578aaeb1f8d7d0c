"""The demo's service. It stops when its standard input closes, so it cannot outlive the demo, however that ends."""

import os
import signal
import threading

from swarmcast.server.commands import serve


def _stop_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    serve()
