"""/v1/completions: prompts, limits on length, stop strings and usage."""

import pytest

from tests.api.openai.asking import complete, completed_text, completion_chunks
from tests.helpers import SEED_0


def texts(reply):
    return [choice["text"] for choice in reply["choices"]]


def test_usage_counts_the_closing_marker(server):
    reply = complete(server, prompt="the cat", temperature=0, logit_bias={"2": 100})
    assert (texts(reply), reply["choices"][0]["finish_reason"]) == ([""], "stop")
    counts = [reply["usage"][f"{kind}_tokens"] for kind in ("prompt", "completion", "total")]
    assert counts == [2, 1, 3]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"temperature": 0},
        {"temperature": 1.7},
        {"top_k": 2},
        {"top_k": -1},
        {"top_p": 0.5},
        {"top_p": 0},
        {"min_tokens": 25},
        {"ignore_eos": True},
        {"stop": ["e", "ou"]},
        {"seed": -2},
    ],
    ids=str,
)
def test_it_is_the_same_loop_as_generate(server, options):
    body = {"model": "assistant", "prompt": "I think", "seed": 3, "max_tokens": 40} | options
    native, reply = server.ok("/generate", **body), complete(server, **body, logprobs=0)
    (choice,) = reply["choices"]
    assert (choice["text"], choice["finish_reason"]) == (native["text"], native["finish_reason"])
    assert choice["logprobs"]["token_logprobs"] == native["logprobs"]
    assert reply["usage"].items() >= native["usage"].items()


def test_the_default_limit_is_sixteen_tokens(server):
    reply = complete(server, temperature=0)
    assert texts(reply) == [" ".join(["the cat sat on"] * 4)]
    assert reply["choices"][0]["finish_reason"] == "length"


def test_choice_i_uses_the_seed_plus_i(server):
    alone = [completed_text(server, seed=seed) for seed in range(3)]
    assert texts(complete(server, n=3)) == alone
    assert (alone[0], alone[2]) == (SEED_0, "the cat slept")


def test_the_largest_seed_wraps_round(server):
    assert texts(complete(server, seed=2**64 - 1, n=2))[1] == SEED_0


def test_a_seed_that_the_server_chose_repeats_the_reply(server):
    reply = complete(server, model="assistant", seed=None, n=2)
    assert texts(complete(server, model="assistant", seed=reply["seed"], n=2)) == texts(reply)


def test_a_batch_gives_each_prompts_choices_in_turn(server):
    prompts = ["the", "a dog"]
    alone = [complete(server, prompt=prompt, n=2, echo=True) for prompt in prompts]
    batch = complete(server, prompt=prompts, n=2, echo=True)
    assert texts(batch) == texts(alone[0]) + texts(alone[1])
    assert [choice["index"] for choice in batch["choices"]] == [0, 1, 2, 3]
    assert batch["usage"]["prompt_tokens"] == 3
    assert batch["usage"]["total_tokens"] == sum(each["usage"]["total_tokens"] for each in alone)


def test_token_ids_stand_for_their_text(server):
    prompts = ["the cat", "a"]
    ids = [server.ok("/tokenize", model="toy", prompt=prompt)["tokens"] for prompt in prompts]
    options = {"echo": True, "logprobs": 2}
    expected = complete(server, prompt=prompts, **options)["choices"]
    assert complete(server, prompt=ids, **options)["choices"] == expected
    assert complete(server, prompt=ids[0], **options)["choices"] == expected[:1]


def test_a_prompt_that_ends_in_a_space_gets_no_second_one(server):
    assert completed_text(server, prompt="the ", temperature=0, max_tokens=2) == "cat sat"


@pytest.mark.parametrize(
    ("stop", "text"),
    [
        ("sat on", "a cat "),  # spans tokens
        ("ug", "a cat sat on a r"),  # begins inside one
        (" ru", "a cat sat on a"),  # ends inside one
        ("a", ""),
        ("dog barked", SEED_0),  # held back, then released
        (["v", "w", "x", "y", "z", "rug", "on"], "a cat sat "),
        ([], SEED_0),
    ],
)
def test_the_text_is_cut_before_a_stop_string(server, stop, text):
    (choice,) = complete(server, stop=stop)["choices"]
    assert (choice["text"], choice["finish_reason"]) == (text, "stop")
    chunks = completion_chunks(server, stop=stop)
    assert "".join(chunk["choices"][0]["text"] for chunk in chunks) == text
