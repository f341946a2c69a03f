"""What the server does before it lets anybody in: load the models, and print how to join."""

import asyncio
import gc
import io
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import segno

from stylevis import database
from stylevis.workshop import room
from stylevis.workshop.room import Room


def banner(workshop: Room) -> str:
    picture = io.StringIO()
    segno.make(room.invitation(workshop), micro=False).terminal(picture, compact=True, border=2)
    return (
        f"\n{picture.getvalue()}\nJoin at        {room.address()}\nJoin code      {workshop.code}\n\n"
        f"Host, sign in on this machine at {room.address()}/host and keep this off the projector:\n"
        f"Host's secret  {workshop.secret}\n"
    )


def _open(workshop: Room) -> None:
    from stylevis.runtime import hardware, remote
    from stylevis.workshop import warming

    # A core is left for drawing pages. Two threads that share a core are slower than one.
    remote.settings["OMP_NUM_THREADS"] = str(max(1, min((os.cpu_count() or 2) // 2, 8)))
    remote.settings[hardware.ROUNDED] = "1"
    for line in warming.loaded_models(workshop) if os.environ.get(room.WARM) else ():
        print(line, file=sys.stderr, flush=True)
    gc.freeze()  # what is loaded by now stays, and need not be searched for garbage again and again
    print(banner(workshop), file=sys.stderr, flush=True)


@asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    if workshop := room.current():
        await asyncio.to_thread(_open, workshop)
    with database.kept_open():
        yield
