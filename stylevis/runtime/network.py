"""Which addresses are this machine's own, and a time-out for a library's download that has none."""

import ipaddress
import threading
from collections.abc import Callable
from concurrent.futures import Future


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


def within_seconds(seconds: float, download: Callable[[], object]) -> None:
    """Run a download in a thread of its own, which is abandoned if it takes too long."""
    outcome = Future[object]()

    def run() -> None:
        try:
            outcome.set_result(download())
        except Exception as error:
            outcome.set_exception(error)

    (thread := threading.Thread(target=run, daemon=True)).start()
    thread.join(seconds)
    if thread.is_alive():
        raise TimeoutError(f"it took over {seconds:g} s")
    outcome.result()
