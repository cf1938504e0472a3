import time

PATIENCE_SECONDS = 60


def until(condition, describe=lambda: ""):
    """The first true value of `condition()`. On giving up, fails with `describe()`."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting.\n{describe()}"
        time.sleep(0.03)
    return value
