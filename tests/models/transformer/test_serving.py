"""The tiny Llama behind a real server and the command line."""

import json
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openai
import pytest
from safetensors.numpy import load_file

from nextword_client import Client
from tests.helpers import HELLO, Server, eventually, nextword, raw_request
from tests.tiny_llama import make_tiny_llama

NAME = "tiny-llama"
CHAT = "/v1/chat/completions"
LONG = [{"role": "user", "content": "the cat sat on the mat " * 50}]


@pytest.fixture(scope="module")
def served(folder):
    with Server("--model", folder, "--testing", "--max-running=1", "--max-waiting=3") as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def sdk(served):
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key="any", max_retries=0) as client:
        yield client


@pytest.fixture(scope="module")
def native(served):
    with Client(served.url) as client:
        yield client


def chat(sdk, messages=HELLO, **options):
    return sdk.chat.completions.create(model=NAME, messages=messages, **options)


def test_it_is_listed_beside_the_bundled_models(served, native, sdk):
    assert {"toy", NAME} <= {model.name for model in native.models()}
    facts = served.get(f"/models/{NAME}").json()
    assert (facts["kind"], facts["layers"], facts["max_model_len"]) == ("transformer", 2, 1024)
    assert facts["parameters"] == 32 * facts["vocabulary_size"] + 15_520
    assert sdk.models.retrieve(NAME).max_model_len == 1024
    assert served.ok("/validate", model=NAME)["valid"]
    assert served.error("/analyze", model=NAME)["code"] == "not_a_table"


def test_a_stream_joins_to_the_whole_reply_and_scores_as_it_was_written(native):
    options = {"model": NAME, "seed": 1, "max_tokens": 100, "ignore_eos": True}
    whole = native.generate("the cat", **options)
    assert any(token.startswith("<0x") for token in whole.tokens)
    assert "".join(each.text for each in native.stream("the cat", **options)) == whole.text
    scored = native.score(tokens=whole.tokens, prompt="the cat", model=NAME)
    assert scored.logprobs == whole.logprobs


def test_the_stage_routes_and_the_trace_retell_a_run(served):
    filters = {"temperature": 0.7, "top_k": 9}
    run = served.ok(
        "/generate", model=NAME, prompt="the", seed=3, max_tokens=6, trace=True, **filters
    )
    context = served.ok("/stages/tokenize", model=NAME, prompt="the")["context"]
    for step in run["trace"]:
        logits = served.ok("/stages/distribution", model=NAME, context=context)["logits"]
        token = served.ok("/stages/decode", logits=logits, u=step["u"], **filters)["token"]
        assert [each for each, start, end in step["slices"] if start <= step["u"] < end] == [token]
        context = served.ok("/stages/append", model=NAME, context=context, token=token)["context"]
    assert context[-6:] == run["tokens"]


def test_stop_strings_and_penalties(native):
    options = {"model": NAME, "decoding": "greedy", "max_tokens": 60, "ignore_eos": True}
    plain = native.generate("the cat", **options)
    stop = plain.text[5:7]
    assert native.generate("the cat", stop=stop, **options).text == plain.text.partition(stop)[0]
    varied = native.generate("the cat", frequency_penalty=2, **options)
    assert len(set(varied.tokens)) > len(set(plain.tokens))


def test_echo_and_top_logprobs(sdk, native):
    [choice] = sdk.completions.create(
        model=NAME, prompt="the cat sat", echo=True, logprobs=2, max_tokens=0
    ).choices
    scored = native.score("the cat sat", model=NAME, eos=False)
    assert "".join(choice.logprobs.tokens) == "the cat sat"
    assert choice.logprobs.token_logprobs[1:] == pytest.approx(scored.logprobs[1:], abs=1e-4)
    for each in (
        chat(sdk, temperature=0, max_tokens=9, logprobs=True, top_logprobs=3)
        .choices[0]
        .logprobs.content
    ):
        assert (each.bytes, each.logprob) == (
            each.top_logprobs[0].bytes,
            each.top_logprobs[0].logprob,
        )


def test_each_of_n_choices_is_what_its_seed_gives_alone(sdk):
    alone = [chat(sdk, seed=seed, max_tokens=9).choices[0].message.content for seed in (5, 6, 7)]
    assert [each.message.content for each in chat(sdk, seed=5, n=3, max_tokens=9).choices] == alone


def test_the_next_turn_reuses_the_start(served, sdk):
    first = chat(sdk, LONG, max_tokens=1).usage
    second = chat(
        sdk, [*LONG, {"role": "assistant", "content": "Yes."}, *HELLO], max_tokens=1
    ).usage
    assert first.prompt_tokens == served.ok("/tokenize", model=NAME, messages=LONG)["count"]
    assert first.prompt_tokens_details.cached_tokens == 0
    assert 256 <= second.prompt_tokens_details.cached_tokens < first.prompt_tokens


def test_only_requests_with_the_same_salt_share_a_prefix(sdk):
    def cached(salt):
        usage = chat(sdk, LONG, max_tokens=1, extra_body={"cache_salt": salt}).usage
        return usage.prompt_tokens_details.cached_tokens

    assert [cached(salt) > 0 for salt in ("a", "b", "a")] == [False, False, True]


def test_a_class_fits_a_busy_server_which_gives_the_numbers_of_an_idle_one(
    folder, start_server, native
):
    def logprobs(client, seed):
        return client.generate("a dog " * 99, model=NAME, seed=seed, max_tokens=30).logprobs

    busy = start_server("--model", folder, "--workers=2")
    with ThreadPoolExecutor(30) as pool:
        together = list(pool.map(lambda seed: logprobs(Client(busy.url), seed), range(30)))
    assert together == [logprobs(native, seed) for seed in range(30)]


def test_the_models_own_limits(served):
    def complete(count, batch=1):
        body = {"model": NAME, "prompt": [[5] * count] * batch, "ignore_eos": True}
        return served.post("/v1/completions", body).json()

    assert complete(1020, batch=2)["usage"]["completion_tokens"] == 8
    assert [complete(count)["error"]["code"] for count in (1024, 1025)] == [
        "context_length_exceeded"
    ] * 2
    for path, body in [(CHAT, {"messages": LONG * 4}), ("/score", {"text": " cat" * 1025})]:
        assert served.error(path, model=NAME, **body)["code"] == "context_length_exceeded"
    assert served.ok("/tokenize", model=NAME, prompt=" cat" * 2000)["count"] == 2000
    for path in (CHAT, "/generate"):
        assert (
            served.ok(path, model=NAME, messages=HELLO, ignore_eos=True)["usage"][
                "completion_tokens"
            ]
            == 512
        )


def test_a_full_line_gets_a_429_and_those_who_leave_give_up_their_places(served):
    endless = {"model": NAME, "messages": HELLO, "ignore_eos": True, "n": 128, "max_tokens": 1000}
    callers = [served.connect() for _ in range(4)]
    for caller in callers:
        caller.sendall(raw_request(CHAT, endless))
    eventually(lambda: served.metric("num_requests_waiting") == 3)
    assert served.metric("num_requests_running") == 1
    for path, body in [(CHAT, endless), ("/score", {"model": NAME, "text": "a"})]:
        refused = served.post(path, body)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert served.ok("/generate", seed=0)["text"]  # other models do not wait
    for caller in callers:
        caller.close()
    eventually(
        lambda: served.metric("num_requests_running") + served.metric("num_requests_waiting") == 0
    )
    assert served.ok("/score", model=NAME, text="a")["logprob"] < 0


def test_inspect_shows_attention_and_ends_with_the_next_distribution(served):
    seen = served.ok("/inspect", model=NAME, messages=LONG, top=3)
    context = served.ok("/stages/tokenize", model=NAME, messages=LONG)["context"]
    pairs = served.ok("/stages/distribution", model=NAME, context=context, top=3)["distribution"]
    assert seen["tokens"] == context
    assert np.shape(seen["attention"]) == (2, 4, len(context))
    assert np.sum(seen["attention"], axis=-1) == pytest.approx(np.ones((2, 4)), abs=1e-5)
    first, last = map(dict, seen["layers"])
    assert last == pytest.approx(dict(pairs), abs=1e-6) != first
    assert served.ok("/inspect", model=NAME, context=context, top=3) == seen  # now from the cache
    assert served.ok("/inspect", model=NAME, context=[])["tokens"] == ["<s>"]
    assert served.error("/inspect", model=NAME, context=context, prompt="a")["param"] == "context"
    assert served.ok("/inspect", model=NAME)["attention"] == [[[1]] * 4] * 2
    assert served.error("/inspect", prompt="the")["code"] == "not_a_transformer"


def test_inspect_bounds_its_reply(tmp_path, start_server):
    deep = make_tiny_llama(tmp_path / "deep", num_hidden_layers=125)
    error = start_server("--model", deep).error("/inspect", model="deep", prompt=" cat" * 1001)
    assert (error["code"], error["param"]) == ("limit_exceeded", "prompt")
    assert "up to 1,000 tokens" in error["message"]


def test_its_embeddings_are_word_vectors(served, folder):
    def vectors(*words):
        return dict(served.get(f"/models/{NAME}/vectors", params={"word": words}).json()["vectors"])

    table = load_file(folder / "model.safetensors")["model.embed_tokens.weight"]
    [cat], pieces = (
        served.ok("/tokenize", model=NAME, prompt=w)["tokens"] for w in (" cat", " ox")
    )
    assert vectors("cat", "ox") == {
        "cat": table[cat].tolist(),
        "ox": pytest.approx(table[pieces].mean(axis=0)),
    }
    assert vectors()[" cat"] == table[cat].tolist()
    unit = table / np.linalg.norm(table, axis=1, keepdims=True)
    cosines = np.sort(unit[3:-3] @ unit[cat])[::-1]  # less the special and the unused tokens
    similar = served.ok("/similar", model=NAME, word="cat", top=4)["similar"]
    assert [cosine for _, cosine in similar] == pytest.approx(cosines[1:5], abs=1e-5)


def test_vectors_of_chosen_words_from_a_neural_model(served):
    def ask(*words):
        return served.get("/models/animals/vectors", params={"word": words}).json()

    everything = dict(ask()["vectors"])
    assert ask("dog", "cat")["vectors"] == [[word, everything[word]] for word in ("dog", "cat")]
    assert ask("cta")["error"]["code"] == "unknown_word"
    assert ask(*["cat"] * 201)["error"]["code"] == "limit_exceeded"


def test_a_scenario_speaks_for_it(served, sdk):
    served.set_rules([{"reply": "Hi 🥛 <|im_end|>"}])
    try:
        [choice] = chat(sdk, logprobs=True).choices
    finally:
        served.reset()
    assert choice.message.content == "Hi 🥛 <|im_end|>"
    assert all(each.logprob < 0 for each in choice.logprobs.content)


def test_generate_chat_on_the_command_line(folder, native):
    printed = nextword(
        "generate", "Hello", "--chat", "--model", folder, "--seed=0", "--json"
    ).stdout
    expected = native.generate(messages=HELLO, model=NAME, seed=0)
    assert (json.loads(printed)["model"], json.loads(printed)["text"]) == (NAME, expected.text)


def test_next_on_the_command_line(folder, served):
    lines = nextword("next", "the", "--model", folder, "--top=3").stdout.splitlines()
    context = served.ok("/stages/tokenize", model=NAME, prompt="the")["context"]
    pairs = served.ok("/stages/distribution", model=NAME, context=context, top=3)["distribution"]
    for line, (token, probability) in zip(lines[:-1], pairs, strict=True):
        assert line.startswith(json.dumps(token, ensure_ascii=False))
        assert f" {probability:.3f}" in line


def test_a_file_longer_than_the_context_is_scored_whole(folder):
    result = nextword("score", "--model", folder, "--file=-", "--json", input=" cat" * 2500)
    logprobs = json.loads(result.stdout)["logprobs"]
    assert len(logprobs) == 2500
    assert all(map(math.isfinite, logprobs))
    assert logprobs[1025:1035] == logprobs[512:522]  # the second window starts half full


def test_tokenize_can_leave_out_the_start_token(tmp_path, start_server):
    server = start_server("--model", make_tiny_llama(tmp_path / "sp", sentencepiece=True))
    asked = {"model": "sp", "prompt": "<|im_end|>"}
    assert server.ok("/tokenize", **asked)["tokens"] == [0, 2]
    assert server.ok("/tokenize", **asked, add_special_tokens=False)["tokens"] == [2]
