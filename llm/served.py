"""A model behind an OpenAI-compatible server, such as llama-server, Ollama or vLLM."""

import json
import logging
import os
import weakref
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from random import Random
from time import perf_counter, sleep
from typing import Any

import httpx2

from .model import NO_ANSWER, Ask, ModelError, Prompt, Usage
from .stopping import current_check

log = logging.getLogger(__name__)

AT_ONCE = 8
TIMEOUT = 120.0  # seconds for one answer, which may include the server loading its model
LARGEST_REPLY = 2**20
POLL_SECONDS = 0.02
WAITS = (0.25, 1.0, 4.0)  # seconds before each further try
PASSING = (408, 429, 500, 502, 503, 504)
# Ollama and llama-server read the first, and vLLM the second.
NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}
THINKING_TOKENS = 4096  # For a model that thinks whatever it is told.


class _Refused(ModelError):
    """The server calls a request invalid."""


class ServedModel:
    """`url` is the server's address, with `#name` after it to pick one of several models."""

    def __init__(self, url: str, timeout: float = TIMEOUT) -> None:
        address, _, model = url.partition("#")
        self._address = address.rstrip("/").removesuffix("/v1") + "/v1"
        self._timeout, self.usage = timeout, Usage()
        self._takes_switches, self._thinks, self._has_answered = True, False, False
        key = os.environ.get("PLANLOOM_SERVER_KEY")
        # A request's text goes to this server and to no proxy.
        self._client = httpx2.Client(
            timeout=timeout,
            trust_env=False,
            verify=httpx2.create_ssl_context(),
            headers={"Authorization": f"Bearer {key}"} if key else {},
        )
        weakref.finalize(self, self._client.close)
        try:
            served = [entry["id"] for entry in self._call("models")["data"] or ()]
            chatting = [name for name in served if "embed" not in name.lower()] or served
        except AttributeError, KeyError, TypeError:
            raise self._error("does not speak OpenAI's API") from None
        if not model and len(chatting) != 1:
            raise ModelError(
                f"Name one of the server's models, as {address}#NAME. It has: {', '.join(served) or 'none'}."
            )
        self._model = model or chatting[0]
        self.name = self._model.rpartition("/")[2]

    def session(self) -> AbstractContextManager[None]:
        return nullcontext()

    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        """A reply that is none of the options gives a position that no option has, and a warning."""
        began = perf_counter()
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            futures = [pool.submit(self._choose, ask, random.randrange(2**31)) for ask in asks]
            while (check := current_check.get()) and wait(futures, POLL_SECONDS).not_done:
                check()
            answers = [future.result() for future in futures]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.usage.tokens += sum(tokens for _, tokens in answers)
        self.usage.batches += 1
        self.usage.calls += len(asks)
        self.usage.seconds += perf_counter() - began
        positions = [position for position, _ in answers]
        missed = positions.count(NO_ANSWER)
        self._has_answered |= missed < len(asks)
        if missed and not self._has_answered:
            raise self._error("does not hold its answers to a JSON schema, so its model cannot be used")
        if missed:
            log.warning("%d of %s's answers named no option; the solver's picks stand in.", missed, self.name)
        return positions

    def write(self, prompt: Prompt, most_tokens: int, temperature: float, random: Random) -> str:
        messages = [message._asdict() for message in prompt.messages]
        messages[-1]["content"] += f"\n\n{prompt.reply}" * bool(prompt.reply)
        text, tokens = self._answer(
            most_tokens, messages=messages, temperature=temperature, seed=random.getrandbits(31)
        )
        self.usage.tokens += tokens
        self.usage.calls += 1
        return text

    def _choose(self, ask: Ask, seed: int) -> tuple[int, int]:
        """Servers differ on continuing a reply, but all hold one to a JSON schema."""
        options = [option.strip() for option in ask.options]
        messages = [message._asdict() for message in ask.prompt.messages]
        messages[-1]["content"] += (
            f"\n\nYour answer so far:\n{ask.prompt.reply}\n\nGive what comes next as "
            f'{{"pick": ...}}, one of: {json.dumps(options)}'
        )
        schema = {
            "type": "object",
            "properties": {"pick": {"type": "string", "enum": options}},
            "required": ["pick"],
            "additionalProperties": False,
        }
        form = {"type": "json_schema", "json_schema": {"name": "pick", "strict": True, "schema": schema}}
        longest = 40 + max(len(json.dumps(option)) for option in options)
        text, tokens = self._answer(
            longest, messages=messages, temperature=ask.temperature, seed=seed, response_format=form
        )
        try:
            return options.index(json.loads(text)["pick"]), tokens
        except LookupError, TypeError, ValueError, RecursionError:
            return NO_ANSWER, tokens

    def _answer(self, most_tokens: int, **body: Any) -> tuple[str, int]:
        """The reply without its thoughts, and the tokens that it took."""
        for room in (0, THINKING_TOKENS)[self._thinks :]:
            reply = self._complete(body | {"model": self._model, "max_tokens": most_tokens + room})
            try:
                message = reply["choices"][0]["message"]
                thought, _, text = (message.get("content") or "").rpartition("</think>")
                tokens = int((reply.get("usage") or {}).get("total_tokens") or 0)
            except AttributeError, LookupError, TypeError, ValueError:
                raise self._error("does not speak OpenAI's API") from None
            unfinished = text.lstrip().startswith("<think>")
            thinks = unfinished or thought or message.get("reasoning") or message.get("reasoning_content")
            cut_short = reply["choices"][0].get("finish_reason") == "length"
            if not thinks or not (unfinished or not text.strip() or (cut_short and not room)):
                return text, tokens
            self._thinks = True
        raise self._error(f"has a model that thinks for {THINKING_TOKENS:,} tokens without answering; use another")

    def _complete(self, body: dict[str, Any]) -> Any:
        if self._takes_switches:
            try:
                return self._call("chat/completions", body | NO_THINKING)
            except _Refused:
                self._takes_switches = False
        return self._call("chat/completions", body)

    def _call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        status, data = self._patiently(path, body)
        if status != httpx2.codes.OK:
            hint = ". Give its key in PLANLOOM_SERVER_KEY" if status == httpx2.codes.UNAUTHORIZED else ""
            kind = _Refused if status in (400, 422) else ModelError
            raise self._error(f"answered {status}: {data[:300].decode(errors='replace')}{hint}", kind)
        try:
            reply = json.loads(data)
        except ValueError, RecursionError:
            raise self._error("does not speak OpenAI's API") from None
        if isinstance(reply, dict) and (error := reply.get("error")):
            raise self._error(f"answered: {error.get('message', error) if isinstance(error, dict) else error!s:.300}")
        return reply

    def _patiently(self, path: str, body: dict[str, Any] | None) -> tuple[int, bytes]:
        """The status and the content. A busy server, or one that hangs up, is tried again."""
        try:
            for seconds in WAITS:
                try:
                    if (answer := self._exchange(path, body))[0] not in PASSING:
                        return answer
                except httpx2.ReadError, httpx2.RemoteProtocolError:
                    pass
                sleep(seconds)
            return self._exchange(path, body)
        except httpx2.TimeoutException:
            raise self._error(f"gave no answer in {self._timeout:g} seconds") from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            raise ModelError(f"Cannot reach the model server at {self._address}: {error}") from None

    def _exchange(self, path: str, body: dict[str, Any] | None) -> tuple[int, bytes]:
        with self._client.stream("POST" if body else "GET", f"{self._address}/{path}", json=body) as response:
            return response.status_code, next(response.iter_bytes(LARGEST_REPLY), b"")

    def _error(self, what: str, kind: type[ModelError] = ModelError) -> ModelError:
        return kind(f"The model server at {self._address} {' '.join(what.split()).rstrip('.')}.")
