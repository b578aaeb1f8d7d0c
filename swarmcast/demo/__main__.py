"""The demo's service. It cannot outlive the demo, however that ends."""

import signal

from app.lifeline import when_parent_lets_go
from swarmcast.server.commands import serve

if __name__ == "__main__":
    when_parent_lets_go(lambda: signal.raise_signal(signal.SIGTERM))
    serve()
