"""What Ollama refuses is refused here in its words, and what it accepts is accepted."""

import pytest

from tests.helpers import HELLO

CHAT = {"model": "assistant", "messages": HELLO, "stream": False}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"model": None}, "model is required"),
        ({"options": {"stop": "x"}}, 'option "stop" must be of type array'),
        ({"options": {"temperature": "0"}}, 'option "temperature" must be of type float32'),
        ({"options": {"seed": "0"}}, 'option "seed" must be of type integer'),
        (
            {"think": "banana"},
            'invalid think value: "banana" (must be "high", "medium", "low", "max", true, '
            "or false)",
        ),
        ({"keep_alive": "-1"}, 'time: missing unit in duration "-1"'),
        ({"keep_alive": "forever"}, 'time: invalid duration "forever"'),
        (
            {"messages": [{"role": "user", "content": []}]},
            "json: cannot unmarshal array into Go struct field messages[0].content of type string",
        ),
    ],
)
def test_it_is_refused(server, body, message):
    assert server.error("/api/chat", **CHAT | body) == message


@pytest.mark.parametrize("keep_alive", [-1, 0.5, "0", "-1m", "1h30m", ".5s"])
def test_a_length_of_time_is_accepted(server, keep_alive):
    assert server.ok("/api/chat", **CHAT, keep_alive=keep_alive, think="max")["done"]


def test_embed_is_bounded_by_its_size_and_not_at_2048_inputs(server):
    asked = {"model": "assistant", "input": ["a"] * 3000}
    assert len(server.ok("/api/embed", **asked, dimensions=8)["embeddings"]) == 3000
    assert "2048 is the most" in server.error("/api/embed", **asked, dimensions=4096)
    asked["input"] *= 11
    assert "32768 is the most" in server.error("/api/embed", **asked, dimensions=1)


def test_embed_has_its_own_words_for_a_missing_model(server):
    error = server.error("/api/embed", 404, model="nomic", input="a")
    assert error.startswith('model "nomic" not found, try pulling it first')


def test_tags_have_capabilities(server):
    assert all("tools" in each["capabilities"] for each in server.get("/api/tags").json()["models"])


def test_a_route_that_we_lack_says_so(server):
    assert "nextword does not support it" in server.error("/api/create", 404, model="mine")
