"""`stylevis serve`."""

import os
import socket
import sys
from typing import Annotated

import typer

from stylevis import paths
from stylevis.cli.console import showing_progress, warn
from stylevis.errors import StyleVisError

app = typer.Typer()
LOOPBACK = ("127.0.0.1", "localhost", "::1")
USUAL_PORTS = range(8501, 8521)


@app.command(epilog="Example: stylevis serve --port 8600")
def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    host: Annotated[str, typer.Option(help="A loopback address to listen on.")] = LOOPBACK[0],
    browser: Annotated[bool, typer.Option(help="Open the dashboard in a browser.")] = True,
) -> None:
    """Start the dashboard."""
    from stylevis.language import taggers

    if host not in LOOPBACK:
        raise StyleVisError(
            f"The dashboard has no login, so it does not listen on {host}. Use --host 127.0.0.1, and reach it from "
            "another machine through a tunnel: ssh -L 8501:127.0.0.1:8501 THIS_MACHINE"
        )
    port = _free_port(host, port)
    with showing_progress() as progress:
        taggers.obtain("en", progress=progress)
    warn(f"StyleVis is starting at http://{f'[{host}]' if ':' in host else host}:{port}")
    screen = sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(paths.dashboard() / "app.py")]
    command += [
        f"--server.address={host}",
        f"--server.port={port}",
        f"--server.headless={not (browser and screen)}",
    ]
    if sys.platform == "win32":  # which has no true exec
        import subprocess

        sys.exit(subprocess.call(command))
    os.execv(sys.executable, command)


def _free_port(host: str, asked: int | None) -> int:
    for port in [asked] if asked else USUAL_PORTS:
        try:
            with socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ):
                return port
        except OSError:
            continue
    raise StyleVisError(
        f"Port {asked or USUAL_PORTS[0]} is in use or not allowed. Choose another with --port."
    )
