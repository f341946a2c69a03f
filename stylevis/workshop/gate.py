"""The door, in front of all that Streamlit serves: pages, their connection, files and uploads.

With a room, only a signed cookie gets through. Without one, only this machine does, however the server was started.
"""

import asyncio
import ipaddress
import math
import secrets
from pathlib import Path
from urllib.parse import parse_qsl

from jinja2 import Template
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stylevis.errors import StyleVisError, counted
from stylevis.workshop import people, room
from stylevis.workshop.limits import Allowance, Guesses
from stylevis.workshop.people import Person
from stylevis.workshop.room import Room

_FORM = Template(Path(__file__).with_name("join.html").read_text("utf-8"), autoescape=True)
_OPEN = "/_stcore/health"  # it says only "ok"
_LARGEST_FORM, _LARGEST_MESSAGE, _COOKIE_SECONDS = 8_000, 2_000_000, 7 * 24 * 3600
_NOT_STORED = {"Cache-Control": "no-store"}


def is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self.guesses, self.messages = app, Guesses(), Allowance("clicks", 40, 0.25)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == _OPEN:
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        try:
            held = room.current()
            person = people.recognise(held, connection.cookies.get(people.COOKIE)) if held else None
            refusal = await self._refusal(connection, receive, held, person)
        except StyleVisError as error:
            person, refusal = None, PlainTextResponse(room.discreet(str(error)), 503)
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        elif refusal:
            await refusal(scope, receive, send)
        else:
            limited = person and not person.is_host and scope["type"] == "websocket"
            await self.app(scope, self._paced(receive, person.name) if person and limited else receive, send)

    async def _refusal(
        self, connection: HTTPConnection, receive: Receive, held: Room | None, person: Person | None
    ) -> Response | None:
        """What to send in place of the dashboard, if anything."""
        path, client = connection.scope["path"], connection.client.host if connection.client else ""
        if held is None:
            remedy = (
                "This StyleVis serves only its own machine. To let others in, start it with `stylevis "
                "serve --workshop`."
            )
            return None if is_loopback(client) else PlainTextResponse(remedy, 403)
        method = connection.scope.get("method", "GET")
        if method == "POST" and path in ("/join", "/host"):
            return await self._sign_in(Request(connection.scope, receive), held, client)
        if person and path == "/join":
            return RedirectResponse("/", 303)
        if not person or path == "/host":
            query = connection.scope["query_string"].decode("latin-1")
            asked = {
                "code": connection.query_params.get("code", ""),
                "next": f"{path}?{query}" if query else path,
            }
            return _form(path == "/host", asked, status=200 if path in ("/", "/join", "/host") else 401)
        if method not in ("GET", "HEAD") and not person.is_host:
            return PlainTextResponse("Only the host can send files.", 403)
        return None

    async def _sign_in(self, request: Request, held: Room, client: str) -> Response:
        body, as_host = b"", request.scope["path"] == "/host"
        async for chunk in request.stream():
            if len(body := body + chunk) > _LARGEST_FORM:
                return _form(as_host, {}, "That is too long for a name or a code. Type them again.", 413)
        fields = dict(parse_qsl(body.decode(errors="replace")))
        client = (
            f"{client} {request.scope['path']}"  # so that the room's typing errors do not lock the host out
        )
        if wait := math.ceil(self.guesses.wait(client)):
            return _form(as_host, fields, f"Too many wrong tries. Wait {counted(wait, 'second')}.", 429)
        if not room.matches(fields.get("code", ""), held.secret if as_host else held.code):
            self.guesses.failed(client)
            where = "The secret is in the server's terminal." if as_host else "Check it on the host's screen."
            return _form(
                as_host, fields, f"That is not the right {'secret' if as_host else 'code'}. {where}", 403
            )
        self.guesses.passed(client)
        try:
            person = await run_in_threadpool(
                people.join, held, fields.get("name", ""), as_host, fields.get("token", "")
            )
        except StyleVisError as error:
            return _form(as_host, fields, room.discreet(str(error)), 400)
        onward = fields.get("next", "")
        is_page = (
            onward[1:].partition("?")[0].isalpha()
            and onward.startswith("/")
            and not onward.startswith(("/join", "/host"))
        )
        response = RedirectResponse("/workshop" if as_host else onward if is_page else "/", 303)
        response.set_cookie(
            people.COOKIE, people.cookie(held, person), _COOKIE_SECONDS, httponly=True, samesite="lax"
        )
        return response

    def _paced(self, receive: Receive, who: str) -> Receive:
        """A participant's messages, held back once they come faster than anybody clicks."""

        async def paced() -> Message:
            message = await receive()
            if len(message.get("bytes") or message.get("text") or "") > _LARGEST_MESSAGE:
                return {"type": "websocket.disconnect", "code": 1009}
            while message["type"] == "websocket.receive" and (wait := self.messages.take(who)):
                await asyncio.sleep(wait)
            return message

        return paced


def _form(as_host: bool, fields: dict[str, str], problem: str = "", status: int = 200) -> Response:
    shown = {"token": secrets.token_urlsafe(12)} | fields | ({"code": ""} if as_host else {})
    page = _FORM.render(as_host=as_host, fields=shown, problem=problem)
    return HTMLResponse(page, status, _NOT_STORED)
