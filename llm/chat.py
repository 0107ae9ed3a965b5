"""Prompts as tokens, in the model's own chat template."""

import re
from ctypes import create_string_buffer
from functools import lru_cache
from typing import cast

import llama_cpp
from jinja2 import TemplateError
from llama_cpp.llama_chat_format import Jinja2ChatFormatter

from .context import Tokens, common_length
from .model import Message, ModelError, Prompt

LONGEST_TOKEN = 256  # bytes
PLACEHOLDER = "\ue000{}\ue001"
# For base models, which have no template.
PLAIN_TEMPLATE = "{% for m in messages %}{{ m.role }}: {{ m.content }}\n\n{% endfor %}assistant:\n"


class Chat:
    """Only the template's own text is searched for control tokens, so users' words stay words."""

    def __init__(self, model: llama_cpp.llama_model_p, vocabulary: llama_cpp.llama_vocab_p) -> None:
        self._vocabulary = vocabulary
        template = llama_cpp.llama_model_chat_template(model, None)
        first, last = (cast(int, find(vocabulary)) for find in (llama_cpp.llama_vocab_bos, llama_cpp.llama_vocab_eos))
        self._start = (first,) if llama_cpp.llama_vocab_get_add_bos(vocabulary) else ()
        self._format = Jinja2ChatFormatter(
            template.decode() if template else PLAIN_TEMPLATE, eos_token=self._text(last), bos_token=self._text(first)
        )
        self._tokens = lru_cache(4096)(self._tokenise)
        self._frames = lru_cache(64)(self._render_frames)

    def prompt(self, prompt: Prompt) -> Tokens:
        return self._chat(prompt.messages, len(prompt.messages)) + self._tokens(prompt.reply)

    def fixed_prefix(self, prompt: Prompt) -> Tokens:
        return self._chat(prompt.messages, prompt.fixed)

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

    def _chat(self, messages: tuple[Message, ...], count: int) -> Tokens:
        frames = self._frames(tuple(message.role for message in messages))
        tokens = frames[0]
        for message, frame in zip(messages[:count], frames[1:], strict=False):
            tokens += self._tokens(message.content) + frame
        return tokens

    def _render_frames(self, roles: tuple[str, ...]) -> list[Tokens]:
        """The template's tokens before, between and after the contents of messages with these roles."""
        messages = [{"role": role, "content": PLACEHOLDER.format(number)} for number, role in enumerate(roles)]
        try:
            text = self._render(messages)
        except ModelError:
            if roles[0] != "system":
                raise
            # Some templates have no system role; its text then opens the user's turn.
            opening = {"role": "user", "content": f"{messages[0]['content']}\n\n{messages[1]['content']}"}
            text = self._render([opening, *messages[2:]])
        frames = [self._tokenise(frame, special=True) for frame in re.split(PLACEHOLDER.format(r"\d+"), text)]
        if frames[0][: len(self._start)] != self._start:
            frames[0] = self._start + frames[0]
        return frames

    def _render(self, messages: list[dict[str, str]]) -> str:
        try:
            text = self._format(messages=messages).prompt  # type: ignore[arg-type]
        except (TemplateError, ValueError) as error:
            raise ModelError(f"The model's chat template fails: {error}") from error
        if re.findall(PLACEHOLDER.format(r"\d+"), text) != re.findall(
            PLACEHOLDER.format(r"\d+"), "".join(message["content"] for message in messages)
        ):
            raise ModelError("The model's chat template drops or reorders messages.")
        return text

    def _tokenise(self, text: str, special: bool = False) -> Tokens:
        data = text.encode(errors="replace")
        buffer = (llama_cpp.llama_token * (len(data) + 4))()
        count = llama_cpp.llama_tokenize(self._vocabulary, data, len(data), buffer, len(buffer), False, special)
        return tuple(buffer[:count])

    def _text(self, token: int) -> str:
        return llama_cpp.llama_vocab_get_text(self._vocabulary, token).decode() if token >= 0 else ""
