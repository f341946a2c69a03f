"""The access control in front of all that Streamlit serves: pages, their connection, files and uploads.

In a workshop, a request needs a signed cookie. Otherwise it must come from this machine, however the server was
started.
"""

import asyncio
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
from stylevis.runtime.network import is_loopback
from stylevis.workshop import people, room
from stylevis.workshop.limits import SAVES, Allowance, Guesses
from stylevis.workshop.people import Person
from stylevis.workshop.room import Room

_FORM = Template(Path(__file__).with_name("join.html").read_text("utf-8"), autoescape=True)
_HEALTH_CHECK = "/_stcore/health"  # open to all, since it says only "ok"
_LARGEST_FORM, _LARGEST_MESSAGE = 8_000, 2_000_000
_COOKIE_SECONDS = 7 * 24 * 3600
_POLICY_VIOLATION, _MESSAGE_TOO_BIG = 1008, 1009  # a WebSocket's closing codes
_NOT_STORED = {"Cache-Control": "no-store"}
_HOST_ELSEWHERE = (
    "This connection is not encrypted, so the host can sign in only on the server's own machine. To sign in from "
    "another, start `stylevis serve` with --certificate and --key."
)


class Gate:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.guesses = Guesses()
        self.messages = Allowance("clicks", burst=40, seconds=0.25)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == _HEALTH_CHECK:
            return await self.app(scope, receive, send)
        connection = HTTPConnection(scope)
        try:
            workshop = room.current()
            person = people.recognise(workshop, connection.cookies.get(people.COOKIE)) if workshop else None
            if person and person.is_host and not _is_private(connection):
                person = None
            if workshop and person and _is_page(scope["path"]) and people.was_freed(workshop, person):
                person = None
            refusal = await self._refusal(connection, receive, workshop, person)
        except StyleVisError as error:
            person = None
            refusal = PlainTextResponse(room.without_local_paths(str(error)), 503)
        if refusal and scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
        elif refusal:
            await refusal(scope, receive, send)
        elif person and not person.is_host and scope["type"] == "websocket":
            await self.app(scope, self._rate_limited(receive, person.name), send)
        else:
            await self.app(scope, receive, send)

    async def _refusal(
        self, connection: HTTPConnection, receive: Receive, workshop: Room | None, person: Person | None
    ) -> Response | None:
        """Return the response to send in place of the dashboard, or None to let the request through."""
        path = connection.scope["path"]
        client = connection.client.host if connection.client else ""
        if workshop is None:
            if is_loopback(client):
                return None
            remedy = (
                "This StyleVis serves only its own machine. To let others in, start it with `stylevis "
                "serve --workshop`."
            )
            return PlainTextResponse(remedy, 403)
        if path == "/host" and not _is_private(connection):
            return PlainTextResponse(_HOST_ELSEWHERE, 403)
        method = connection.scope.get("method", "GET")
        if method == "POST" and path in ("/join", "/host"):
            return await self._sign_in(Request(connection.scope, receive), workshop, client)
        if person and not person.is_host and path == "/account":
            if method == "POST":
                return await _change_account(Request(connection.scope, receive), workshop, person)
            return _account_form(person.name)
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

    async def _sign_in(self, request: Request, workshop: Room, client: str) -> Response:
        as_host = request.scope["path"] == "/host"
        if (fields := await _fields(request)) is None:
            return _form(as_host, {}, "That is too long for a name or a code. Type them again.", 413)
        # Each form counts its own guesses, so that the room's typing errors do not lock the host out.
        client = f"{client} {request.scope['path']}"
        if wait := math.ceil(self.guesses.wait(client)):
            return _form(as_host, fields, f"Too many wrong tries. Wait {counted(wait, 'second')}.", 429)
        if not room.matches(fields.get("code", ""), workshop.secret if as_host else workshop.code):
            self.guesses.failed(client)
            if as_host:
                problem = "That is not the right secret. The secret is in the server's terminal."
            else:
                problem = "That is not the right code. Check it on the host's screen."
            return _form(as_host, fields, problem, 403)
        self.guesses.passed(client)
        try:
            person = await run_in_threadpool(
                people.join, workshop, fields.get("name", ""), as_host, fields.get("token", "")
            )
        except StyleVisError as error:
            return _form(as_host, fields, room.without_local_paths(str(error)), 400)
        onward = "/workshop" if as_host else _safe_redirect(fields.get("next", ""))
        return _signed_in(request, workshop, person, onward)

    def _rate_limited(self, receive: Receive, who: str) -> Receive:
        """Wrap `receive` to delay a participant's messages once they come faster than anybody clicks."""

        async def limited() -> Message:
            message = await receive()
            if len(message.get("bytes") or message.get("text") or "") > _LARGEST_MESSAGE:
                return {"type": "websocket.disconnect", "code": _MESSAGE_TOO_BIG}
            while message["type"] == "websocket.receive" and (wait := self.messages.take(who)):
                await asyncio.sleep(wait)
            return message

        return limited


async def _fields(request: Request) -> dict[str, str] | None:
    """Return a form's fields, or None if it is too large."""
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > _LARGEST_FORM:
            return None
    return dict(parse_qsl(body.decode(errors="replace")))


def _signed_in(request: Request, workshop: Room, person: Person, onward: str) -> Response:
    response = RedirectResponse(onward, 303)
    response.set_cookie(
        people.COOKIE,
        people.cookie(workshop, person),
        _COOKIE_SECONDS,
        secure=request.url.is_secure,
        httponly=True,
        samesite="lax",
    )
    return response


async def _change_account(request: Request, workshop: Room, person: Person) -> Response:
    """Sign a participant out, or correct their name."""
    fields = await _fields(request) or {}
    try:
        SAVES.check(person.name)
        if "leave" not in fields:
            renamed = await run_in_threadpool(people.rename, workshop, person, fields.get("name", ""))
            return _signed_in(request, workshop, renamed, "/")
        await run_in_threadpool(people.release, workshop, person.name)
    except StyleVisError as error:
        return _account_form(fields.get("name", person.name), room.without_local_paths(str(error)))
    response = RedirectResponse("/join", 303)
    response.delete_cookie(people.COOKIE)
    return response


def _account_form(name: str, problem: str = "") -> Response:
    page = _FORM.render(is_account=True, fields={"name": name}, problem=problem)
    return HTMLResponse(page, 400 if problem else 200, _NOT_STORED)


def _is_private(connection: HTTPConnection) -> bool:
    """Say whether nobody on the room's network can read this connection, as the host's secret and cookie need."""
    client = connection.client.host if connection.client else ""
    server_address = (connection.scope.get("server") or [None])[0]
    return (
        connection.scope.get("scheme") in ("https", "wss") or is_loopback(client) or client == server_address
    )


def _is_page(path: str) -> bool:
    """Say whether it is a page, and not one of the hundreds of files that a page loads."""
    return path.count("/") == 1


def _safe_redirect(asked: str) -> str:
    """Return the page that was asked for, or the first page if that is not one of the dashboard's."""
    name = asked[1:].partition("?")[0]
    if asked.startswith("/") and name.isalpha() and not name.startswith(("join", "host", "account")):
        return asked
    return "/"


def _form(as_host: bool, fields: dict[str, str], problem: str = "", status: int = 200) -> Response:
    shown = {"token": secrets.token_urlsafe(12)} | fields
    if as_host:
        shown["code"] = ""  # the secret is never sent back
    page = _FORM.render(as_host=as_host, fields=shown, problem=problem)
    return HTMLResponse(page, status, _NOT_STORED)
