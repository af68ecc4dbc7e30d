import time


def until(ask, seconds=180):
    """Asks again and again, and gives the first answer that is true."""
    deadline = time.monotonic() + seconds
    while not (answer := ask()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain"
        time.sleep(0.05)
    return answer


def next_second():
    """pgBackRest keeps times to the second."""
    time.sleep(1.01 - time.time() % 1)
