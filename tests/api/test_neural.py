"""A neural model on the routes, and the routes that only it has."""

import math

import numpy as np
import pytest

from nextword_client import BadRequestError, NotFoundError
from tests.helpers import HELLO


def test_its_facts_are_listed(client):
    about = client.model("animals")
    assert (about.kind, about.order, about.vocabulary_size) == ("neural", 5, 33)
    assert (about.dim, about.smoothing, about.ngrams) == (8, None, [])
    assert about.parameters == 36 * 8 + (4 * 8 + 1) * about.hidden + 36 * (about.hidden + 1)
    assert client.validate(model="animals").valid


def test_the_stages_give_what_generate_gives_from_logits_too(client):
    whole = client.generate("the", model="animals", seed=3, temperature=0.7, trace=True)
    context = client.tokenize("the", model="animals")
    for step in whole.trace:
        row = client.distribution(context, model="animals")
        assert client.decode(row, step.u, temperature=0.7) == step.token
        assert client.decode(logits=row.logits, u=step.u, temperature=0.7) == step.token
        total = sum(map(math.exp, row.logits.values()))
        assert math.exp(row.logits[step.token]) / total == pytest.approx(row[step.token])
        assert math.exp(step.logprob) == pytest.approx(row[step.token] * (1 - row.withheld))
        context = client.append(context, step.token, model="animals").context


def test_it_chats_completes_and_fills_a_schema(server):
    chat = server.ok("/v1/chat/completions", model="animals", messages=HELLO, seed=0)
    assert chat["choices"][0]["message"]["content"].split()[0] in ("a", "the")
    echoed = server.ok(
        "/v1/completions", model="animals", prompt="the cat", echo=True, logprobs=2, max_tokens=0
    )
    scored = server.ok("/score", model="animals", text="the cat", eos=False)
    assert echoed["choices"][0]["logprobs"]["token_logprobs"][-1] == scored["logprobs"][-1]
    wanted = {"type": "json_schema", "name": "x", "schema": {"type": "string"}}
    reply = server.ok("/v1/responses", model="animals", input="Hi", text={"format": wanted})
    assert reply["output"][0]["content"][0]["text"].startswith('"')


def test_similar_gives_the_cosines_of_the_vectors(client):
    vectors = client.vectors("animals")
    assert (next(iter(vectors)), len(vectors)) == ("the", 33)
    unit = {word: np.array(each) / np.linalg.norm(each) for word, each in vectors.items()}
    cosines = {word: each @ unit["cat"] for word, each in unit.items() if word != "cat"}
    similar = client.similar("Cat", top=100)
    assert dict(similar) == pytest.approx(cosines)
    assert [word for word, _ in similar] == sorted(cosines, key=cosines.get, reverse=True)
    assert client.similar("cat", model="animals", top=2) == similar[:2]


def test_an_embedding_is_the_mean_of_the_known_words(server, client):
    reply = server.ok("/v1/embeddings", model="animals", input=["the cat the yak", "yak"])
    known, unknown = (each["embedding"] for each in reply["data"])
    vectors = client.vectors("animals")
    total = 2 * np.array(vectors["the"]) + vectors["cat"]
    assert known == pytest.approx(total / np.linalg.norm(total), abs=1e-6)
    assert np.linalg.norm(unknown) == pytest.approx(1)


def test_refusals_name_the_cause(client):
    with pytest.raises(BadRequestError, match="Did you mean 'garden'"):
        client.similar("gardn")
    with pytest.raises(BadRequestError, match="'toy' has no vectors"):
        client.similar("cat", model="toy")
    with pytest.raises(BadRequestError, match="'assistant' has no vectors"):
        client.vectors("assistant")
    with pytest.raises(NotFoundError):
        client.vectors("missing")
    with pytest.raises(BadRequestError, match="needs a table"):
        client.analyze(model="animals")
