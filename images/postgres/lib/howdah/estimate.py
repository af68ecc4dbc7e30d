"""Says how far a piece of work has come, and how long the rest will take at its recent pace."""

import time
from collections import deque

PACE_SECONDS = 120
LEAST_SECONDS = 3


def _in_words(seconds: float) -> str:
    for unit, length in (("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{round(seconds / length)} {unit}"
    return f"{max(round(seconds), 2)} seconds"


class Estimate:
    def __init__(self) -> None:
        self._shares: deque[tuple[float, float]] = deque()
        self._words = ""

    def at(self, share: float) -> str:
        """The words change only with the share, so work that stands still is seen to."""
        now = time.monotonic()
        if self._shares and share == self._shares[-1][1]:
            return self._words
        while len(self._shares) > 1 and now - self._shares[1][0] > PACE_SECONDS:
            self._shares.popleft()
        self._shares.append((now, share))
        then, before = self._shares[0]
        self._words = f"{share:.1%}"
        if now - then >= LEAST_SECONDS and before < share < 1:
            self._words += f", about {_in_words((1 - share) * (now - then) / (share - before))} left"
        return self._words
