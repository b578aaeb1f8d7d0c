import time

PATIENCE_SECONDS = 90


def wait_until(condition, what, *, seconds=PATIENCE_SECONDS):
    """Poll until the condition gives something true, and return it. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.03)
    return value
