"""/v1/embeddings, through the official client."""

import hashlib
import time

import numpy as np
import openai
import pytest
import requests

from tests import passages
from tests.helpers import HELLO

PATH = "/models/assistant/v1/embeddings"
SMALL = "text-embedding-3-small"


@pytest.fixture(scope="module")
def embed(server):
    with openai.OpenAI(base_url=server.openai_base_url, api_key="x") as client:

        def embed(inputs, model=SMALL, **options):
            data = client.embeddings.create(input=inputs, model=model, **options).data
            assert [each.index for each in data] == list(range(len(data)))
            return np.array([each.embedding for each in data], np.float32)

        yield embed


def test_thirty_questions_find_their_passages_about_as_often_as_by_bm25(embed):
    right = passages.count_right(passages.top_hits(embed))
    by_bm25 = passages.count_right(passages.top_hits_of_bm25())
    assert right >= 0.9 * by_bm25
    assert (right, by_bm25) == (26, 23)  # as docs/providers.md says


@pytest.mark.parametrize(
    ("query", "near", "far"),
    [
        ("the zorblat of the ship", "A zorblat!", "the end of the day"),
        ("REFUNDS", "a refund", "a referee"),
        ("cafe\u0301", "Le CAFÉ noir", "le thé noir"),
        ("東京の天気", "今日の東京は晴れです", "猫が好きです"),
        ("किताब", "यह किताब है", "यह कुत्ता है"),
        ("🚲", "my🚲", "my🚗"),
        ([279, 90001, 279], [90001, 11], [279, 279, 13]),
    ],
)
def test_a_rare_word_in_common_brings_texts_near(embed, query, near, far):
    asked, first, second = embed([query, near, far])
    assert asked @ first > 0.3 > asked @ second


@pytest.mark.parametrize(
    ("options", "width"),
    [
        ({}, 1536),
        ({"model": "text-embedding-3-large"}, 3072),
        ({"model": "anything"}, 1536),
        ({"dimensions": 1}, 1),
        ({"model": "anything", "dimensions": 4096}, 4096),
    ],
)
def test_width_and_unit_length(embed, options, width):
    vectors = embed([*passages.PASSAGES[:9], " ", "?!", "\u0301"], **options)
    assert vectors.shape == (12, width)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)


def test_a_vector_is_the_same_in_any_batch_in_either_format_and_on_every_machine(embed):
    texts = passages.PASSAGES
    batch = embed(texts)  # the client asks for base64
    assert (batch == embed(texts, encoding_format="float")).all()
    assert (batch[7] == embed(texts[7])).all()
    assert (embed([5, 2**40]) == embed([[5, 2**40]])).all()
    assert hashlib.sha256(batch.astype("<f4").tobytes()).hexdigest()[:16] == "6bf3310b2773f92f"


def test_usage_and_metrics(scripted):
    before = scripted.metric("prompt_tokens_total")
    reply = scripted.ok(PATH, model=SMALL, input=["One, two.", "three"])
    assert (reply["model"], reply["usage"]) == (SMALL, {"prompt_tokens": 3, "total_tokens": 3})
    assert scripted.metric("prompt_tokens_total") - before == 3
    assert scripted.metric("num_requests_running") == 0


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "Missing required parameter: 'input'"),
        ({"input": ["a", ""]}, "Invalid 'input[1]': input cannot be an empty string."),
        ({"input": []}, "must be a string"),
        ({"input": ["a", [1]]}, "must be a string"),
        ({"input": [-1]}, "negative"),
        ({"input": ["a"] * 2049}, "array length must be 2048 or less."),
        ({"input": "a " * 8193, "model": SMALL}, "8192"),
        ({"input": [[1] * 8000] * 38}, "300000"),
        ({"input": "é" * 5_000_000}, "characters"),
        ({"input": "a", "dimensions": 0}, "dimensions"),
        ({"input": "a", "dimensions": 1537, "model": SMALL}, "1536"),
        ({"input": "a", "dimensions": 8, "model": "text-embedding-ada-002"}, "does not support"),
        ({"input": "a", "encoding_format": "int8"}, "base64"),
    ],
)
def test_refusals(server, body, cause):
    assert cause in server.error(PATH, **body)["message"]


def test_a_neural_model_gives_its_own_vectors_and_takes_only_its_own_ids(server):
    def vector(given, **more):
        return server.ok("/v1/embeddings", model="animals", input=given, **more)["data"][0]

    ids = server.ok("/tokenize", model="animals", prompt="the cat")["tokens"]
    assert vector(ids) == vector("the cat")
    assert np.linalg.norm(vector("cat", dimensions=2)["embedding"]) == pytest.approx(1)
    for body in ({"input": "cat", "dimensions": 999}, {"input": [90001]}):
        assert server.error("/v1/embeddings", model="animals", **body)["param"] in body


def test_rules_for_faults_apply_and_rules_for_words_keep_their_turn(scripted):
    rules = [
        {"match": {"contains": "poison"}, "reply": {"error": {"status": 403, "body": {"a": 1}}}},
        {"times": 1, "reply": "First."},
        {"match": {"route": "/v1/embeddings"}, "times": 1, "reply": {"fault": 503}},
    ]
    scripted.set_rules(rules, unmatched="error", context_tokens=1)
    assert scripted.post(PATH, {"input": ["poison", "b"]}).json() == {"a": 1}
    assert [scripted.post(PATH, {"input": "a b"}).status_code for _ in range(2)] == [503, 200]
    reply = scripted.ok("/v1/chat/completions", messages=HELLO)
    assert reply["choices"][0]["message"]["content"] == "First."


def test_a_rate_limit_counts_their_tokens(scripted):
    scripted.set_rules(rate_limit={"tokens_per_minute": 5})
    first, second = (scripted.post(PATH, {"input": "a b c d"}) for _ in range(2))
    assert (first.headers["x-ratelimit-remaining-tokens"], second.status_code) == ("1", 429)


def test_each_fault_frees_its_slot(scripted):
    def post(fault):
        return scripted.post(PATH, {"input": "a"}, headers={"X-Nextword-Fault": fault})

    scripted.set_rules(latency={"slots": 1, "ttft_ms": 30})
    assert post("error").status_code == 500
    with pytest.raises(requests.JSONDecodeError):
        post("malformed").json()
    with pytest.raises(requests.exceptions.ChunkedEncodingError):
        post("cut")
    began = time.monotonic()
    assert post("stall:40").json()["data"] and time.monotonic() - began >= 0.07
