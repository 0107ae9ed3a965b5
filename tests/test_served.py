"""Servers that think, fail or answer oddly. The model is used, or the user is told."""

import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from threading import Thread

import pytest

from planloom import llm
from planloom.llm import Ask, Message, ModelError, Prompt

ASK = Ask(Prompt((Message("user", "Which?"),)), (" this", " that"))
THAT = '{"pick": "that"}'


def reply(content, finish="stop", **more):
    return 200, {"choices": [{"message": {"content": content, **more}, "finish_reason": finish}], "usage": None}


@pytest.fixture
def served(monkeypatch):
    """A model whose server answers with `respond(body, how many came before)`."""
    monkeypatch.setattr("planloom.llm.served.WAITS", (0, 0, 0))
    servers, bodies = [], []

    def start(respond, key=None):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                allowed = not key or self.headers["Authorization"] == f"Bearer {key}"
                self.answer(200 if allowed else 401, {"data": [{"id": "chat"}, {"id": "nomic-embed-text"}]})

            def do_POST(self):
                bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                self.answer(*respond(bodies[-1], len(bodies) - 1))

            def answer(self, status, content):
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(content).encode())

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=servers[-1].serve_forever, args=[0.01]).start()
        return llm.load(f"http://127.0.0.1:{servers[-1].server_port}")

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize(
    "respond",
    [
        lambda body, _: reply(THAT),
        lambda body, _: reply(THAT if body["reasoning_effort"] == "none" else ""),
        lambda body, _: reply(THAT) if body["max_tokens"] > 999 else reply("", "length", reasoning="Well"),
        lambda body, _: reply(f"<think>Well</think>\n{THAT}" if body["max_tokens"] > 999 else "<think>We"),
        lambda body, _: (400, {"error": "unknown field"}) if "reasoning_effort" in body else reply(THAT),
        lambda body, before: (503, {"error": "busy"}) if before < 2 else reply(THAT),
    ],
)
def test_the_answer_arrives(served, respond):
    assert served(respond).choose([ASK], Random(0)) == [1]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (reply("", "length", reasoning_content="Well"), "thinks for 4,096 tokens"),
        ((200, {"error": {"message": "model is not loaded"}}), "answered: model is not loaded"),
        ((503, {"error": "busy"}), "answered 503"),
        (reply("That one!"), "does not hold its answers"),
        ((200, {"choices": []}), "does not speak"),
    ],
)
def test_a_model_that_cannot_be_used_is_named(served, answer, cause):
    with pytest.raises(ModelError, match=cause):
        served(lambda *_: answer).choose([ASK], Random(0))


def test_a_stray_answer_is_a_warning(served, caplog):
    model = served(lambda _, before: reply("Hm" if before else THAT))
    assert [model.choose([ASK], Random(0)) for _ in range(2)] == [[1], [llm.NO_ANSWER]]
    assert "1 of chat's answers named no option" in caplog.text


def test_a_key_is_asked_for_and_sent(served, monkeypatch):
    with pytest.raises(ModelError, match="PLANLOOM_SERVER_KEY"):
        served(None, key="secret")
    monkeypatch.setenv("PLANLOOM_SERVER_KEY", "secret")
    assert served(None, key="secret").name == "chat"
