"""Rate limits on a person's actions, and on an address's guesses at the code."""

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
        self.what = what
        self.burst = burst
        self.seconds = seconds
        self.clock = clock
        self._full_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, who: str) -> float:
        """Take a token and return 0, or return the seconds until there is one."""
        with self._lock:
            now = self.clock()
            full_at = max(self._full_at.get(who, now), now) + self.seconds
            wait = full_at - now - self.burst * self.seconds
            if wait > 1e-9:  # and not just a rounding error
                return wait
            self._full_at[who] = full_at
            return 0

    def check(self, who: str) -> None:
        if wait := self.take(who):
            raise StyleVisError(
                f"That is a lot of {self.what} at once, and the room shares one machine. Try again in "
                f"{counted(math.ceil(wait), 'second')}."
            )


TRANSFERS = Allowance("transfers", burst=12, seconds=3)
SAVES = Allowance("saves", burst=30, seconds=0.5)


class Guesses:
    """Exponential back-off after a few wrong codes from an address, or after one if many are guessing."""

    FREE = 5  # wrong codes before the first wait
    LONGEST_WAIT = 60  # seconds
    FORGOTTEN = 900  # seconds after an address's last wrong code
    CROWD = 60  # addresses that are guessing

    def __init__(self, clock: Clock = time.monotonic) -> None:
        self.clock = clock
        self._wrong: dict[str, tuple[int, float]] = {}  # how many, and when the last was

    def wait(self, address: str) -> float:
        if address not in self._wrong:
            return 0
        count, last = self._wrong[address]
        if len(self._wrong) >= self.CROWD:
            over = count + self.FREE
        elif count >= self.FREE:
            over = count - self.FREE
        else:
            return 0
        seconds = min(2 ** (over + 1), self.LONGEST_WAIT)
        return max(0, last + seconds - self.clock())

    def passed(self, address: str) -> None:
        """Forget the address's failures, since a whole room may share it."""
        self._wrong.pop(address, None)

    def failed(self, address: str) -> None:
        now = self.clock()
        self._wrong = {
            key: (count, last) for key, (count, last) in self._wrong.items() if now - last < self.FORGOTTEN
        }
        count, _ = self._wrong.get(address, (0, 0))
        self._wrong[address] = (count + 1, now)
