"""A model behind an OpenAI-compatible server, such as llama-server, Ollama or vLLM."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from http.client import HTTPException
from random import Random
from time import perf_counter
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from .model import NO_ANSWER, Ask, ModelError, Prompt, Usage

AT_ONCE = 8
TIMEOUT = 120.0  # seconds for one answer, which may include the server loading its model
LARGEST_REPLY = 2**20


class ServedModel:
    """`url` is the server's address, with `#name` after it to pick one of several models."""

    def __init__(self, url: str, timeout: float = TIMEOUT) -> None:
        address, _, model = url.partition("#")
        self._address = address.rstrip("/").removesuffix("/v1") + "/v1"
        self._timeout, self.usage = timeout, Usage()
        self._opener = build_opener(ProxyHandler({}))  # A request's text goes to this server and to no proxy.
        try:
            served = [entry["id"] for entry in self._call("models")["data"] or ()]
        except (KeyError, TypeError):
            raise ModelError(f"The server at {self._address} does not speak OpenAI's API.") from None
        if not model and len(served) != 1:
            raise ModelError(
                f"Name one of the server's models, as {address}#NAME. It has: {', '.join(served) or 'none'}."
            )
        self._model = model or served[0]
        self.name = self._model.rpartition("/")[2]

    def session(self) -> AbstractContextManager[None]:
        return nullcontext()

    def choose(self, asks: Sequence[Ask], random: Random) -> list[int]:
        """A reply that is none of the options gives a position that no option has."""
        began = perf_counter()
        pool = ThreadPoolExecutor(AT_ONCE)
        try:
            answers = list(pool.map(self._choose, asks, [random.randrange(2**31) for _ in asks]))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        self.usage.tokens += sum(tokens for _, tokens in answers)
        self.usage.batches += 1
        self.usage.calls += len(asks)
        self.usage.seconds += perf_counter() - began
        return [position for position, _ in answers]

    def write(self, prompt: Prompt, most_tokens: int, temperature: float, random: Random) -> str:
        messages = [message._asdict() for message in prompt.messages]
        messages[-1]["content"] += f"\n\n{prompt.reply}" * bool(prompt.reply)
        text, tokens = self._complete(messages, most_tokens, temperature, random.randrange(2**31))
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
        text, tokens = self._complete(messages, longest, ask.temperature, seed, response_format=form)
        try:
            return options.index(json.loads(text)["pick"]), tokens
        except (LookupError, TypeError, ValueError, RecursionError):
            return NO_ANSWER, tokens

    def _complete(
        self, messages: list[dict[str, str]], most_tokens: int, temperature: float, seed: int, **more: Any
    ) -> tuple[str, int]:
        """The reply, empty if it is malformed, and the tokens that it took."""
        body = {"model": self._model, "messages": messages, "temperature": temperature, "seed": seed}
        reply = self._call("chat/completions", body | {"max_tokens": most_tokens} | more)
        try:
            text = reply["choices"][0]["message"]["content"] or ""
            return str(text), int(reply.get("usage", {}).get("total_tokens", 0))
        except (AttributeError, LookupError, TypeError, ValueError):
            return "", 0

    def _call(self, path: str, body: dict[str, Any] | None = None) -> Any:
        try:
            request = Request(
                f"{self._address}/{path}",
                json.dumps(body).encode() if body else None,
                {"Content-Type": "application/json"},
            )
            with self._opener.open(request, timeout=self._timeout) as response:
                return json.loads(response.read(LARGEST_REPLY))
        except HTTPError as error:
            reason = " ".join(error.read(300).decode(errors="replace").split())
            raise ModelError(f"The model server at {self._address} answered {error.code}: {reason}") from None
        except TimeoutError:
            raise ModelError(
                f"The model server at {self._address} gave no answer in {self._timeout:g} seconds."
            ) from None
        except (OSError, HTTPException) as error:
            raise ModelError(
                f"Cannot reach the model server at {self._address}: {getattr(error, 'reason', error)}"
            ) from None
        except ValueError:
            raise ModelError(f"The server at {self._address} does not speak OpenAI's API.") from None
