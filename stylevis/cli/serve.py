"""The `stylevis serve` command."""

import os
import socket
import ssl
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from stylevis import paths, progress
from stylevis.errors import StyleVisError
from stylevis.progress import tell

USUAL_PORTS = range(8501, 8521)
EVERY_ADDRESS = ("0.0.0.0", "::")


def serve(
    *,
    port: int | None = None,
    host: str | None = None,
    workshop: bool = False,
    dataset: Sequence[str] = (),
    allow_offensive: bool | None = None,
    new_code: bool = False,
    warm: bool = True,
    certificate: str | None = None,
    key: str | None = None,
    browser: bool = True,
) -> None:
    """Start the dashboard.

    Args:
        port: By default 8501, or the next free one.
        host: The address to listen on: 127.0.0.1, or all for a workshop. Beyond loopback, people need a code.
        workshop: Get everything ready, and let a room join with a code.
        dataset: Show the room only this dataset.
        allow_offensive: Whether the room sees offensive datasets and models. By default, as the host last left it.
        new_code: Make new codes, which signs everybody out.
        warm: Whether a workshop first computes every result and loads every model.
        certificate: A TLS certificate, as PEM. The host may then sign in from any machine.
        key: The certificate's private key, as PEM.
        browser: Whether to open the dashboard in a browser.
    """
    from stylevis import migration
    from stylevis.language import taggers
    from stylevis.runtime.network import is_loopback
    from stylevis.workshop import room

    host = host or (EVERY_ADDRESS[0] if workshop else "127.0.0.1")
    needs_code = workshop or not is_loopback(host)
    if (dataset or allow_offensive is not None or new_code) and not needs_code:
        raise StyleVisError(
            "--dataset, --allow-offensive, --hide-offensive and --new-code are for a workshop. Add --workshop."
        )
    if certificate or key:
        _check_certificate(certificate, key)
    port = _free_port(host, port)
    migration.run()
    with progress.shown():
        taggers.obtain("en")
    shown = f"[{host}]" if ":" in host else host
    if host in EVERY_ADDRESS:
        shown = _network_address()
    address = f"{'https' if certificate else 'http'}://{shown}:{port}"
    os.environ.pop(room.VARIABLE, None)
    if needs_code:
        _prepare(dataset, allow_offensive, new_code, workshop and warm)
        os.environ[room.VARIABLE] = address
        os.environ.setdefault("MALLOC_ARENA_MAX", "1")  # or glibc keeps what each page's thread has freed
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    tell(f"StyleVis is starting at {address}")
    screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(paths.dashboard() / "app.py")]
    command += [
        f"--server.address={host}",
        f"--server.port={port}",
        f"--server.headless={not (browser and screen)}",
    ]
    if certificate:
        command += [f"--server.sslCertFile={certificate}", f"--server.sslKeyFile={key}"]
    if needs_code:
        command += [
            "--logger.hideWelcomeMessage=true",  # Streamlit's greeting asks the internet for this machine's address
            "--server.disconnectedSessionTTL=900",  # so that a session outlasts a wifi outage
            "--client.showErrorDetails=none",
            "--server.enableWebsocketCompression=true",
        ]
    if sys.platform == "win32":  # which has no true exec
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _check_certificate(certificate: str | None, key: str | None) -> None:
    if not (certificate and key):
        raise StyleVisError("--certificate and --key go together. Give both.")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise StyleVisError(
            f"{certificate} and {key} are not a certificate and its unencrypted key, as PEM ({error}). Check both."
        ) from error


def _prepare(datasets: Sequence[str], allow_offensive: bool | None, new_code: bool, warm: bool) -> None:
    """Save the room's settings and, with `warm`, compute what its pages will show."""
    from stylevis.datasets import library
    from stylevis.workshop import room, warming

    before = None if new_code else room.stored()
    if allow_offensive is None:
        allow_offensive = before is not None and before.allow_offensive
        if allow_offensive:
            tell(
                "Offensive datasets and models are still shown to the room. To hide them, add --hide-offensive."
            )
    for info in map(library.info, datasets):
        if info.offensive and not allow_offensive:
            raise StyleVisError(f"{info.name} holds offensive text. Leave it out, or add --allow-offensive.")
    workshop = replace(before or room.Room.new(), allow_offensive=allow_offensive, datasets=tuple(datasets))
    if workshop != before:  # so that a restart works on a full disk
        room.save(workshop)
    if warm:
        with progress.shown():
            report = list(warming.results(workshop))
        tell("\n".join(report))
        os.environ[room.WARM] = "1"
        for child in psutil.Process().children(recursive=True):  # idle workers, which would outlive the exec
            child.kill()


def _network_address() -> str:
    """Return this machine's IPv4 address, preferring a physical interface and then a private network."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    candidates = []
    for name, addresses in psutil.net_if_addrs().items():
        is_virtual = name.startswith(("docker", "br-", "veth", "vir", "vmnet", "tun", "utun"))
        for each in addresses:
            if (
                name in up
                and each.family == socket.AF_INET
                and not each.address.startswith(("127.", "169.254."))
            ):
                is_public = not each.address.startswith(("192.168.", "10.", "172."))
                candidates.append((is_virtual, is_public, each.address))
    return str(min(candidates)[2]) if candidates else "127.0.0.1"


def _free_port(host: str, asked: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in [asked] if asked else USUAL_PORTS:
        with suppress(OSError, OverflowError), socket.create_server((host, port), family=family):
            return port
    raise StyleVisError(
        f"Port {asked or USUAL_PORTS[0]} on {host} is in use or not allowed. Choose another with "
        "--port, or check --host."
    )
