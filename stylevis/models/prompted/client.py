"""Asking an OpenAI-compatible server for one chat completion. A whole reply is kept, so asking again costs nothing."""

import json
import os
import re
from contextlib import suppress
from typing import Any, NamedTuple

import requests
from requests.adapters import HTTPAdapter, Retry

from stylevis import files, paths
from stylevis.errors import StyleVisError
from stylevis.models.prompted.card import PromptedCard

SECONDS = 120
RETRIES = Retry(
    total=5,
    connect=0,
    read=1,
    backoff_factor=1,
    status_forcelist=(408, 409, 429, 500, 502, 503, 504),
    allowed_methods=None,
    raise_on_status=False,
    retry_after_max=60,
)
SPARE_TOKENS, MOST_TOKENS = 64, 2048  # the second is for a model that thinks before it answers
_REMEDIES = {
    401: "Check the key in its variable.",
    403: "Check that the key may use that model.",
    404: "Check the model's name, and that the address ends as the server's documents say, usually in /v1.",
    429: "It stayed so through several waits. Check the quota, and try again later: the outputs so far are kept.",
}


class Reply(NamedTuple):
    text: str
    problem: str = ""  # why there is no text


def ask(card: PromptedCard, text: str) -> Reply:
    body = {"model": card.served_as, "messages": card.messages(text), "temperature": 0}
    kept = paths.cache() / "replies" / files.digest(json.dumps([card.url, body]), 32)
    with suppress(OSError, ValueError):
        return Reply(json.loads(kept.read_bytes())["text"])
    limit = len(text) + SPARE_TOKENS
    content, finish = _complete(card, body | {"max_tokens": limit})
    if finish == "length" and not content:
        content, finish = _complete(card, body | {"max_tokens": limit + MOST_TOKENS})
    if finish == "length":
        return Reply("", "The reply ran on and was cut off")
    if finish == "content_filter":
        return Reply("", "The server refused or filtered the reply")
    if not content:
        return Reply("", "The reply was empty")
    with suppress(OSError):
        files.write_text(kept, json.dumps({"text": content}))
    return Reply(content)


def _complete(card: PromptedCard, body: dict[str, Any]) -> tuple[str, str]:
    """The reply on one line unless the text had several, and why it ended."""
    response = _post(card, body)
    refused = _error(response).get("param") if response.status_code == 400 else None
    if refused in ("max_tokens", "temperature") and refused in body:  # as OpenAI's reasoning models answer
        renamed = {"max_completion_tokens": body[refused]} if refused == "max_tokens" else {}
        return _complete(card, {name: value for name, value in body.items() if name != refused} | renamed)
    if response.status_code != 200:
        said = _without_keys(card, str(_error(response).get("message") or response.reason))[:300].rstrip(".")
        remedy = _REMEDIES.get(response.status_code, "Check the server's log, and try again.")
        raise StyleVisError(f"{card.host} answered {response.status_code}: {said}. {remedy}")
    try:
        choice = response.json()["choices"][0]
        content = re.sub(
            r"(?s)^\s*<think>.*?(</think>|$)", "", choice["message"].get("content") or ""
        ).strip()
        finish = "content_filter" if choice["message"].get("refusal") else str(choice.get("finish_reason"))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise StyleVisError(
            f"{card.host} did not answer with a chat completion. Check its address."
        ) from error
    return (content if "\n" in body["messages"][-1]["content"] else " ".join(content.split())), finish


def _post(card: PromptedCard, body: dict[str, Any]) -> requests.Response:
    headers = {}
    if card.key_variable:
        if not re.fullmatch(r"[!-~]+", key := os.environ.get(card.key_variable, "").strip()):
            raise StyleVisError(
                f"{card.name} needs a key in {card.key_variable}. Set that, and start StyleVis again."
            )
        headers["Authorization"] = f"Bearer {key}"
    with requests.Session() as session:
        session.mount(card.url, HTTPAdapter(max_retries=RETRIES))
        try:  # a redirect would take the text to an address that the owner never set
            return session.post(
                f"{card.url}/chat/completions",
                json=body,
                headers=headers,
                timeout=SECONDS,
                allow_redirects=False,
            )
        except requests.RequestException as error:
            what = f"did not answer within {SECONDS} s" if "timed out" in str(error) else "cannot be reached"
            raise StyleVisError(
                f"{card.host} {what}. Check that its server is running, and try again."
            ) from None


def _error(response: requests.Response) -> dict[str, Any]:
    """OpenAI sends an object under `error`, Ollama may send a string, and FastAPI has `detail`."""
    try:
        document = response.json()
        error = document.get("error") or document.get("detail") or document
    except (ValueError, AttributeError):
        return {}
    return error if isinstance(error, dict) else {"message": error}


def _without_keys(card: PromptedCard, message: str) -> str:
    """A server may quote the key, whole or with its middle starred out."""
    if key := os.environ.get(card.key_variable, "").strip():
        return re.sub(r"\S*\*{3,}\S*", "[the key]", message.replace(key, "[the key]"))
    return message
