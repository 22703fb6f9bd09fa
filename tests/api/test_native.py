import json

import numpy as np
import pytest
import requests

from tests.corpora import SAM
from tests.helpers import HELLO, SEED_0, TOY


def test_the_first_curl_needs_no_content_type(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = requests.post(server.url + "/generate", '{"seed": 0}', headers=form).json()
    assert (reply["text"], round(reply["logprob"], 2), reply["seed"]) == (SEED_0, -10.81, 0)
    assert reply["usage"] == {"prompt_tokens": 0, "completion_tokens": 10, "total_tokens": 10}


def test_an_empty_body_gets_a_seed_that_repeats_it(server):
    reply = server.post("/generate").json()
    assert 0 <= reply["seed"] < 2**53
    assert server.ok("/generate", seed=reply["seed"]) == reply


def test_null_is_unset_and_zero_is_not(server):
    nulls = dict.fromkeys(
        ["prompt", "model", "table", "max_tokens", "temperature", "stop", "top_p"]
    )
    assert server.ok("/generate", seed=0, **nulls)["text"] == SEED_0
    assert server.ok("/generate", max_tokens=0)["tokens"] == []
    assert (
        server.ok("/generate", temperature=0)["text"]
        == server.ok("/generate", decoding="greedy")["text"]
    )


def test_a_servers_seed_is_for_requests_without_one(start_server):
    server = start_server("--seed", 2)
    assert (server.ok("/generate")["text"], server.ok("/generate", seed=0)["text"]) == (
        "the cat slept",
        SEED_0,
    )


def test_an_inline_table_keeps_its_order_and_is_validated_first(server):
    assert server.ok("/generate", table=TOY, seed=0)["text"] == SEED_0
    backwards = {word: list(row.items())[::-1] for word, row in TOY.items()}
    assert server.ok("/generate", table=backwards, seed=0)["text"] != SEED_0
    error = server.error("/generate", table=TOY | {"the": {"cat": 0.9}, "a": {}}, stream=True)
    assert [each["code"] for each in error["details"]] == ["row_sum", "empty_row"]


def test_repeated_keys_in_a_request_are_found(server):
    body = '{"table": {"<s>": {"</s>": 0.5, "</s>": 1}}}'
    reply = server.post("/validate", data=body.encode("utf-16")).json()
    assert (reply["valid"], reply["errors"][0]["code"]) == (False, "duplicate_key")


@pytest.mark.parametrize("model", ["toy", "paragraph", "assistant"])
@pytest.mark.parametrize(
    "filters", [{}, {"decoding": "greedy"}, {"temperature": 3, "top_k": 3, "top_p": 0.9}]
)
def test_the_stages_by_hand_give_what_generate_gives(client, model, filters):
    context = client.tokenize("The", model=model)
    for u in np.random.default_rng(5).random(20):
        row = client.distribution(context, model=model)
        assert sum(row.values()) == pytest.approx(1)
        appended = client.append(context, client.decode(row, u, **filters))
        context = appended.context
        if appended.done:
            break
    assert context[2:] == client.generate("The", model=model, seed=5, **filters).tokens


def test_decode_shows_what_the_filters_kept(server):
    reply = server.ok("/stages/decode", distribution=TOY["the"], u=0.7, top_k=2)
    assert (reply["token"], dict(reply["ruler"])) == (
        "dog",
        pytest.approx({"cat": 0.625, "dog": 0.375}),
    )


@pytest.mark.parametrize("u", [1, -0.01, "0.5", True, None])
def test_a_draw_is_from_zero_up_to_one(server, u):
    assert server.error("/stages/decode", distribution=TOY["the"], u=u)["param"] == "u"


def test_decode_refuses_a_short_row(server):
    assert server.error("/stages/decode", distribution=[["a", 0.9]], u=0)["code"] == "row_sum"


@pytest.mark.parametrize("context", [[], ["<s>", "yak"], ["<s>", "cat", "</s>"]])
def test_a_context_without_a_row(server, context):
    assert server.error("/stages/distribution", context=context)["param"] == "context"


def test_the_trace_lines_up_with_the_tokens(server):
    reply = server.ok("/generate", seed=0, trace=True)
    assert [(s["token"], s["logprob"]) for s in reply["trace"]] == list(
        zip(reply["tokens"], reply["logprobs"], strict=True)
    )
    second = reply["trace"][1]
    assert (second["step"], second["context"], round(second["u"], 3)) == (1, ["a"], 0.270)
    assert second["distribution"] == [list(pair) for pair in TOY["a"].items()]


@pytest.mark.parametrize("model", ["toy", "assistant"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"temperature": 0},
        {"temperature": 4},
        {"min_p": 0.1, "top_k": 30},
        {"top_p": 0.8, "presence_penalty": 2},
    ],
    ids=str,
)
def test_the_draw_lies_in_the_chosen_tokens_slice(server, model, options):
    body = {"model": model, "seed": 0, "trace": True, "max_tokens": 200, "ignore_eos": True}
    for step in server.ok("/generate", **body, **options)["trace"]:
        landed = [token for token, start, end in step["slices"] if start <= step["u"] < end]
        assert landed == [step["token"]]


def test_a_step_gives_its_tokens_rank_and_counts_what_the_filters_kept(server):
    body = {"model": "assistant", "seed": 0, "trace": True, "temperature": 3, "top_k": 200}
    trace = server.ok("/generate", **body)["trace"]
    assert max(step["rank"] for step in trace) > 20
    context = ["<s>"]
    for step in trace:
        stage = server.ok("/stages/distribution", model="assistant", context=context, top=10**6)
        ranking = [token for token, _ in stage["distribution"]]
        assert ranking[step["rank"] - 1] == step["token"]
        assert (step["candidates"], step["kept"]) == (len(ranking), 200)
        context.append(step["token"])


def test_withheld_is_why_the_stage_differs_from_the_trace(tmp_path, start_server):
    (tmp_path / "sam.corpus.txt").write_text(SAM)
    server = start_server("--tables", tmp_path)
    own = dict(server.ok("/generate", model="sam", trace=True)["trace"][0]["distribution"])
    stage = server.ok("/stages/distribution", model="sam", context=["<s>"], top=2)
    assert [token for token, _ in stage["distribution"]] == ["I", "Sam"]
    assert stage["withheld"] > 0.01
    assert stage["distribution"][0][1] * (1 - stage["withheld"]) == pytest.approx(own["I"])


def test_decode_takes_logits(server):
    reply = server.ok(
        "/stages/decode", logits=[["a", 1001], ["b", 1000], ["c", 0]], u=0.8, min_p=0.1
    )
    assert (reply["token"], reply["logprob"]) == ("b", pytest.approx(-1.31326, abs=1e-5))
    assert dict(reply["ruler"]) == pytest.approx({"a": 0.73106, "b": 0.26894}, abs=1e-5)
    assert server.error("/stages/decode", logits=[["a", "1"]], u=0)["param"] == "logits"


def test_messages_get_the_reply_that_chat_gives(server):
    body = {"model": "assistant", "messages": HELLO, "seed": 4, "max_tokens": 50}
    native, chat = server.ok("/generate", **body), server.ok("/v1/chat/completions", **body)
    assert native["text"] == chat["choices"][0]["message"]["content"]
    spelled = server.ok("/detokenize", model="assistant", tokens=native["token_ids"])["prompt"]
    assert spelled == native["text"]
    assert server.error("/generate", prompt="I", **body)["param"] == "messages"


def test_a_large_rows_trace_has_its_top_and_the_chosen_token(server):
    for step in server.ok("/generate", model="assistant", seed=0, temperature=50, trace=True)[
        "trace"
    ]:
        assert step["token"] in dict(step["distribution"])
        assert len(step["distribution"]) in (20, 21)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"stop": ["rug and"]},
        {"stop": "dog ran"},
        {"max_tokens": 0},
        {"max_tokens": 300, "ignore_eos": True},
    ],
)
def test_a_stream_joins_to_the_whole_reply(server, options):
    *tokens, last = server.events("/generate", seed=0, trace=True, **options)
    assert last == server.ok("/generate", seed=0, trace=True, **options)
    assert "".join(each["text"] for each in tokens) == last["text"]
    assert [each["trace"] for each in tokens] == last["trace"]
    assert all(each["finish_reason"] is None for each in tokens)


def test_a_stream_declares_utf_8(server):
    response = server.post(
        "/generate", {"table": {"<s>": {"é": 1}, "é": {"</s>": 1}}, "stream": True}
    )
    assert response.headers["Content-Type"] == "text/event-stream; charset=utf-8"
    assert '"é"' in response.text


def test_the_log_of_zero_is_null(server):
    response = server.post("/score", {"texts": ["the cat", "the yak"]})
    reply = json.loads(response.text, parse_constant=pytest.fail)
    assert (reply["logprob"], reply["perplexity"], reply["token_count"]) == (None, None, 6)
    assert [each["probability"] for each in reply["results"]] == pytest.approx([0.03, 0])
    assert reply["results"][1]["unknown"] == ["yak"]


def test_tokens_are_scored_exactly_as_given(server):
    generated = server.ok(
        "/generate", model="assistant", prompt="I", seed=3, ignore_eos=True, max_tokens=60
    )
    scored = server.ok("/score", model="assistant", prompt="I", tokens=generated["tokens"])
    assert (scored["logprobs"], scored["logprob"]) == (generated["logprobs"], generated["logprob"])


def test_train_gives_a_table_that_generate_takes(server):
    table = server.ok("/train", text=SAM, tokenizer="whitespace")["table"]
    assert table["I"] == pytest.approx({"am": 2 / 3, "do": 1 / 3})
    table = server.ok("/train", text="Well, it's 1984.")["table"]
    assert table["it's"] == [["1984", 1]]
    assert server.ok("/generate", table=table)["text"] == "Well, it's 1984."
    assert server.error("/train", text=" ")["code"] == "empty_corpus"


def test_models(server):
    toy = server.get("/models/toy").json()
    assert (toy["kind"], toy["vocabulary_size"]) == ("table", 11)
    assert json.dumps(toy["table"]) == json.dumps(TOY)
    assert "table" not in server.get("/models/assistant").json()
    assert "Did you mean 'toy'?" in server.error("/generate", 404, model="toys")["message"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ({"model": "assistant", "seed": 0}, "It is always nice to have a chat, and"),
        (
            {"model": "assistant", "seed": 1, "temperature": 0.7, "top_p": 0.9},
            "This line of inquiry could grow as it unfolds,",
        ),
        ({"model": "paragraph", "seed": 0}, "A small dog runs on."),
    ],
)
def test_a_seed_keeps_its_text_from_release_to_release(server, body, text):
    assert server.ok("/generate", max_tokens=10, **body)["text"] == text
