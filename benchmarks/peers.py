"""Other tools run in environments of their own, so that their pins never touch swarmcast's."""

import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

PEERS = Path(__file__).parent / ".peers"


def peer_python(name: str, requirements: Sequence[str]) -> Path:
    """The interpreter of an environment that holds `requirements`. It is built on first use, or when they change."""
    home = PEERS / name
    python = home / "bin" / "python"
    receipt = home / "installed.txt"
    wanted = "\n".join(requirements)
    if not receipt.exists() or receipt.read_text() != wanted:
        print(f"Installing {', '.join(requirements)} in {home}", file=sys.stderr)
        venv.create(home, clear=True, symlinks=True, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--disable-pip-version-check", *requirements], check=True)
        receipt.write_text(wanted)
    return python
