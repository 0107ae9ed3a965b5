"""Prompts as tokens: the whole text that the model's own chat template gives, tokenised in one piece."""

import datetime as dt
import re
from contextlib import suppress
from ctypes import create_string_buffer
from functools import lru_cache
from typing import Any, cast

import llama_cpp
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from .model import Message, ModelError, Prompt
from .tokens import Tokens, common_length, tokenise

LONGEST_TOKEN = 256  # bytes
MARK = "\ue000{}\ue001"
REPLY = MARK.format("reply")
BREAK = "\u200b"
TODAY = dt.date(2026, 1, 1)  # Some templates state the date, which would change a seed's plan overnight.
# For base models, which have no template.
PLAIN_TEMPLATE = "{% for m in messages %}{{ m.role }}:\n{{ m.content }}\n\n{% endfor %}"
BLANKS: dict[str, Any] = {"tools": [], "functions": "", "datetime": ""}
OPEN_THOUGHT = re.compile(r"<((?:\w+:)?think(?:ing)?)>\s*$")


class Template(Jinja2ChatFormatter):
    """A chat template, which writes a conversation up to where the model's answer begins."""

    def __init__(self, source: str, first: str, last: str) -> None:
        try:
            super().__init__(source, eos_token=last, bos_token=first, add_generation_prompt=False)
            self._prompting = Jinja2ChatFormatter(source, eos_token=last, bos_token=first)
        except Exception as error:  # The template is a program, and may fail in any way.
            raise _unusable(error) from error
        self._manner = lru_cache(64)(self._find_manner)
        self._empty_thought = self._find_empty_thought()

    @staticmethod
    def strftime_now(f: str) -> str:
        return TODAY.strftime(f)

    def opening(self, messages: tuple[Message, ...]) -> str:
        written = self._written(messages, *self._manner(tuple(message.role for message in messages)))
        return OPEN_THOUGHT.sub(r"\g<0></\1>\n\n", written + self._empty_thought)

    def _find_empty_thought(self) -> str:
        """What the template puts before a new answer and leaves out of a past one, if that is a thought."""
        question = Message("user", MARK)
        past = self._written((question,), *self._manner(("user",))).rpartition(MARK)[2]
        with suppress(Exception):
            new = self._prompting(messages=[question._asdict()], enable_thinking=False).prompt.rpartition(MARK)[2]  # type: ignore[list-item]
            if new.startswith(past) and re.search("think|thought", new.removeprefix(past)):
                return new.removeprefix(past)
        return ""

    def _find_manner(self, roles: tuple[str, ...]) -> tuple[bool, bool]:
        """Whether the template needs the system's text in the user's turn, and empty values for what we leave out."""
        marked = tuple(Message(role, MARK.format(at)) for at, role in enumerate(roles))  # type: ignore[arg-type]
        in_order, failure = re.compile(".*".join(message.content for message in marked), re.DOTALL), None
        for manner in (False, False), (False, True), (True, False), (True, True):
            try:
                if in_order.search(self._written(marked, *manner)):
                    return manner
            except ModelError as error:
                failure = failure or error
        raise failure or _unusable("it drops or reorders messages")

    def _written(self, messages: tuple[Message, ...], without_system: bool, with_blanks: bool) -> str:
        if without_system and messages[0].role == "system":
            messages = (Message("user", "\n\n".join(one.content for one in messages[:2])), *messages[2:])
        # A finished answer shows what stands before one. The generation prompt may instead open a thought.
        blank = {"reasoning_content": ""} if with_blanks else {}
        chat: list[Any] = [message._asdict() | blank for message in (*messages, Message("assistant", REPLY))]
        try:
            text = self(messages=chat, enable_thinking=False, **(BLANKS if with_blanks else {})).prompt
        except Exception as error:
            raise _unusable(error) from error
        opening, found, _ = text.rpartition(REPLY)
        if not found:
            raise _unusable("it drops the model's own turns")
        return opening


def _unusable(cause: object) -> ModelError:
    return ModelError(f"The model's chat template cannot be used: {' '.join(str(cause).split()).rstrip('.')[:200]}.")


class Chat:
    """Control tokens come from the template alone, so users' words stay words."""

    def __init__(self, model: llama_cpp.llama_model_p, vocabulary: llama_cpp.llama_vocab_p) -> None:
        self._vocabulary = vocabulary
        source = llama_cpp.llama_model_chat_template(model, None)
        first, last = (cast(int, find(vocabulary)) for find in (llama_cpp.llama_vocab_bos, llama_cpp.llama_vocab_eos))
        self._start = (first,) if llama_cpp.llama_vocab_get_add_bos(vocabulary) else ()
        self._template = Template(source.decode() if source else PLAIN_TEMPLATE, self._text(first), self._text(last))
        self._tokens = lru_cache(4096)(lambda text: tokenise(vocabulary, text))
        self._whole = lru_cache(256)(self._tokenise_whole)
        self._opening = lru_cache(256)(self._write_opening)

    def prompt(self, prompt: Prompt) -> Tokens:
        return self._whole(self._opening(prompt.messages) + self._harmless(prompt.reply))

    def fixed_prefix(self, prompt: Prompt) -> Tokens:
        """The start that all prompts with these fixed messages share."""
        opening = self._opening((*prompt.messages[: prompt.fixed], Message("user", MARK)))
        return self._whole(opening.partition(MARK)[0])[:-1]  # The last token may merge with what follows.

    def continuation(self, text: str) -> Tokens:
        """Tokens for text in mid-line, without the space that some tokenizers put first."""
        anchor, anchored = self._tokens(":"), self._tokens(":" + text)
        return anchored[len(anchor) :] if common_length(anchor, anchored) == len(anchor) else self._tokens(text)

    def ends_reply(self, token: int) -> bool:
        return llama_cpp.llama_vocab_is_eog(self._vocabulary, token)

    def text(self, tokens: Tokens) -> str:
        buffer, listed = (
            create_string_buffer(LONGEST_TOKEN * len(tokens)),
            (llama_cpp.llama_token * len(tokens))(*tokens),
        )
        size = llama_cpp.llama_detokenize(self._vocabulary, listed, len(tokens), buffer, len(buffer), False, False)  # type: ignore[arg-type]
        return buffer.raw[:size].decode(errors="replace")

    def _write_opening(self, messages: tuple[Message, ...]) -> str:
        return self._template.opening(tuple(one._replace(content=self._harmless(one.content)) for one in messages))

    def _harmless(self, text: str) -> str:
        """The text with an invisible break in whatever spells a control token."""
        for token in set(tokenise(self._vocabulary, text, special=True)) - set(self._tokens(text)):
            if llama_cpp.llama_vocab_is_control(self._vocabulary, token):
                spelling = self._text(token)
                text = text.replace(spelling, spelling[0] + BREAK + spelling[1:])
        return text

    def _tokenise_whole(self, text: str) -> Tokens:
        tokens = tokenise(self._vocabulary, text, special=True)
        return tokens if tokens[: len(self._start)] == self._start else self._start + tokens

    def _text(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode() if token >= 0 else ""
