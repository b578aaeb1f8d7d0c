"""What the supervisor runs for each worker. People run `swarmcast worker`."""

import sys

from worker.process import run_worker

run_worker(worker_id=sys.argv[1])
