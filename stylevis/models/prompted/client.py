"""Asking an OpenAI-compatible server for one chat completion. A whole reply is cached, and a failure never is."""

import json
import os
import re
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import openai

from stylevis import files, paths
from stylevis.errors import StyleVisError
from stylevis.evaluation.outputs.cleaning import THINKING
from stylevis.models.prompted.card import PromptedCard
from stylevis.runtime.network import is_loopback

SECONDS, RETRIES = 120, 5
SPARE_TOKENS, THINKING_TOKENS = 64, 2048
# Servers refuse one parameter or another, and do not always say which. These are tried in turn.
_PARAMETERS = (
    ("temperature", "max_tokens"),
    ("temperature", "max_completion_tokens"),
    ("temperature",),
    ("max_completion_tokens",),
    ("max_tokens",),
    (),
)
_REFUSED_PARAMETERS = (400, 422)
_REFUSED_TEXT = (400, 403, 413, 422)  # which costs one row, where any other status ends the run
_HEADERS = {"host", "accept", "accept-encoding", "connection", "content-length", "content-type", "user-agent"}
_REMEDIES = {
    401: "Check the key in its variable.",
    404: "Check the model's name, and that the address ends as the server's documents say, usually in /v1.",
    429: "It stayed so through several waits. Check the quota, and try again later: the outputs so far are kept.",
}
_accepted: dict[tuple[str, str], int] = {}  # for each address and model, where in `_PARAMETERS` to start


class Reply(NamedTuple):
    text: str
    failure: str = ""  # why there is no text
    was_cut_off: bool = False


def ask(card: PromptedCard, text: str, may_be_cached: bool) -> Reply:
    messages = card.messages(text)
    kept = paths.cache() / "replies" / files.digest(json.dumps([card.url, card.served_as, messages]), 32)
    with suppress(OSError, ValueError):
        return Reply(json.loads(kept.read_bytes())["text"])
    reply = _complete(card, messages, len(text) + SPARE_TOKENS)
    if reply.was_cut_off:  # as happens to a model that thinks before it answers
        reply = _complete(card, messages, len(text) + SPARE_TOKENS + THINKING_TOKENS)
    if reply.failure:
        return reply
    reply = Reply(reply.text if "\n" in text else " ".join(reply.text.split()))
    if may_be_cached:
        with suppress(OSError):
            files.write_text(kept, json.dumps({"text": reply.text}))
    return reply


def _complete(card: PromptedCard, messages: Any, limit: int) -> Reply:
    values = {"temperature": 0, "max_tokens": limit, "max_completion_tokens": limit}
    client, refusal = _client(card.url, _key(card)), ""
    for at in range(_accepted.get((card.url, card.served_as), 0), len(_PARAMETERS)):
        parameters: dict[str, Any] = {name: values[name] for name in _PARAMETERS[at]}
        try:
            completion = client.chat.completions.create(model=card.served_as, messages=messages, **parameters)
        except openai.APIStatusError as error:
            refusal = f"{card.host} answered {error.status_code}: {_message(card, error)}."
            if error.status_code not in _REFUSED_TEXT:
                remedy = _REMEDIES.get(error.status_code, "Check the server's log, and try again.")
                raise StyleVisError(f"{refusal} {remedy}") from None
            if error.status_code not in _REFUSED_PARAMETERS or error.code == "content_filter":
                break
        except openai.APIConnectionError as error:
            is_slow = isinstance(error, openai.APITimeoutError)
            what = f"did not answer within {SECONDS} s" if is_slow else "cannot be reached"
            raise StyleVisError(
                f"{card.host} {what}. Check that its server is running, and try again."
            ) from None
        except ValueError:
            return _reply(card, None)
        else:
            _accepted[card.url, card.served_as] = at
            return _reply(card, completion)
    return Reply("", refusal)


def _reply(card: PromptedCard, completion: Any) -> Reply:
    """The client does not validate what it parses, so any part may be missing."""
    if not (choices := getattr(completion, "choices", None)):
        return Reply("", f"{card.host} did not answer with a chat completion. Check its address.")
    message, finish = getattr(choices[0], "message", None), getattr(choices[0], "finish_reason", None)
    if finish == "length":
        return Reply("", "The reply ran on and was cut off.", was_cut_off=True)
    if finish != "stop" or message is None or message.refusal:
        return Reply(
            "", f"The server refused the text or did not finish its reply (finish reason: {finish})."
        )
    content = THINKING.sub("", message.content).strip() if isinstance(message.content, str) else ""
    return Reply(content, "" if content else "The reply held no answer.")


def _key(card: PromptedCard) -> str:
    key = os.environ.get(card.key_variable, "").strip()
    if card.key_variable and not re.fullmatch(r"[!-~]+", key):
        raise StyleVisError(
            f"{card.name} needs a key in {card.key_variable}. Set that, and start StyleVis again."
        )
    return key


@cache
def _client(url: str, key: str) -> openai.OpenAI:
    def with_only_our_headers(request: Any) -> None:
        """The client adds headers from OPENAI_* variables, which are meant for another server."""
        for name in set(request.headers) - _HEADERS:
            del request.headers[name]
        if key:
            request.headers["Authorization"] = f"Bearer {key}"

    host = urlsplit(url).hostname or ""
    connection = openai.DefaultHttpxClient(
        trust_env=not (is_loopback(host) or host in ("0.0.0.0", "::")),  # or it would go through http_proxy
        follow_redirects=False,  # which would take the text to an address that the owner never set
        event_hooks={"request": [with_only_our_headers]},
    )
    return openai.OpenAI(
        base_url=url, api_key="unused", timeout=SECONDS, max_retries=RETRIES, http_client=connection
    )


def _message(card: PromptedCard, error: openai.APIStatusError) -> str:
    """Return what the server said, without the key, which it may quote whole or with its middle starred out."""
    body = error.body
    said = str((body.get("message") or body.get("detail") if isinstance(body, dict) else body) or "no reason")
    if key := _key(card):
        said = re.sub(r"\S*\*{3,}\S*", "[the key]", said.replace(key, "[the key]"))
    return said[:300].rstrip(".")
