"""How often one person may do a thing, and how often one address may guess."""

import math
import threading
import time
from collections.abc import Callable

from stylevis.errors import StyleVisError, counted

LONGEST_TEXT = 500
Clock = Callable[[], float]


class Allowance:
    """A token bucket for each person: `burst` at once, and then one every `seconds`."""

    def __init__(self, what: str, burst: int, seconds: float, clock: Clock = time.monotonic) -> None:
        self.what, self.burst, self.seconds, self.clock = what, burst, seconds, clock
        self._full_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, who: str) -> float:
        """0 if one was left, and it is now spent; otherwise the seconds until there is one."""
        with self._lock:
            now = self.clock()
            full_at = max(self._full_at.get(who, now), now) + self.seconds
            if (wait := full_at - now - self.burst * self.seconds) > 1e-9:
                return wait
            self._full_at[who] = full_at
            return 0

    def check(self, who: str) -> None:
        if wait := self.take(who):
            raise StyleVisError(
                f"That is a lot of {self.what} at once, and the room shares one machine. Try again in "
                f"{counted(math.ceil(wait), 'second')}."
            )


TRANSFERS = Allowance("transfers", 12, 3)
SAVES = Allowance("saves", 30, 0.5)


class Guesses:
    """After a few wrong codes an address waits, twice as long each time; at once, if many addresses are guessing."""

    FREE, LONGEST_WAIT, FORGOTTEN, CROWD = 5, 60, 900, 60

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self.clock = clock
        self._wrong: dict[str, tuple[int, float]] = {}  # how many, and when the last was

    def wait(self, address: str) -> float:
        count, last = self._wrong.get(address, (0, 0))
        over = count - (self.FREE if len(self._wrong) < self.CROWD else -self.FREE)
        if not count or over < 0:
            return 0
        return max(0, last + min(2 ** min(over + 1, 10), self.LONGEST_WAIT) - self.clock())

    def passed(self, address: str) -> None:
        """A whole room may share one address, and its typing errors must not add up."""
        self._wrong.pop(address, None)

    def failed(self, address: str) -> None:
        now = self.clock()
        self._wrong = {key: each for key, each in self._wrong.items() if now - each[1] < self.FORGOTTEN}
        self._wrong[address] = (self._wrong.get(address, (0, 0))[0] + 1, now)
