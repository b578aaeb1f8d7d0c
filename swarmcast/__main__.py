"""`python -m swarmcast`, for where pip's commands are not on the PATH, as is usual on Windows."""

import sys

from swarmcast.cli import main

if __name__ == "__main__":
    if not sys.flags.safe_path:
        del sys.path[0]  # the current folder, which may hold someone's own app.py or models.py
    main(prog_name="swarmcast")
