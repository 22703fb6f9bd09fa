"""Scores by the word, and where a scored text starts and ends, on every kind of model."""

import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword import FunctionModel
from nextword.engine.request import NO_CAP
from nextword.loop.scoring import read_prompt, score
from nextword.models import transformer
from nextword.models.ngram.training import train
from nextword.models.transformer.user_network import NetworkModel
from tests.tiny_llama import make_tiny_llama

CORPUS = "The cat sat. “Is it hot?” she asked.\nThe dog didn't sit."
WORDS = [
    "The",
    "cat",
    "sat.",
    '"Is',
    'hot?"',
    "didn't",
    "_dog_",
    "_sat._",
    "Yak,",
    "(e\u0301)",
    "🥛",
]
WORDS += ["猫である。", "İz", "1,000", "well-known—no", "<s>", "</s>"]
SPACES = st.sampled_from([" ", " ", "  ", "\t", "\n", "\r\n", "\n\n", " \n"])
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS), SPACES).map("".join), max_size=8).map("".join)


def scored(model, text, prompt="", bos=False, eos=None, words=True):
    given, encode = read_prompt(model.tokenizer, prompt, bos, eos, NO_CAP)
    return score(model, given, [encode(text, NO_CAP)], words_of=[text] if words else None)[0]


def column(result, name):
    return [word[name] for word in result["words"]]


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return transformer.load(make_tiny_llama(tmp_path_factory.mktemp("llama")))


@pytest.fixture(scope="module", params=[False, True], ids=["byte-level", "sentencepiece"])
def subword(request, tmp_path_factory):
    folder = make_tiny_llama(tmp_path_factory.mktemp("llama"), sentencepiece=request.param)
    return transformer.load(folder)


def test_a_word_has_its_punctuation_and_the_sentence_end_before_it():
    result = scored(train([CORPUS]), " The yak,  sat. The")
    assert result["tokens"] == ["The", "yak", ",", "sat", ".", "</s>", "The", "</s>"]
    p = result["logprobs"]
    assert [tuple(word.values()) for word in result["words"]] == [
        ("The", 1, 4, p[0], False),
        ("yak,", 5, 9, p[1] + p[2], True),
        ("sat.", 11, 15, p[3] + p[4], False),
        ("The", 16, 19, p[5] + p[6], False),
    ]


@pytest.mark.parametrize("tokenizer", ["words", "words+lowercase", "lines", "whitespace"])
@given(text=TEXTS)
def test_each_word_gets_its_own_tokens(tokenizer, text):
    """Every token costs the same, so a word's score counts its tokens."""

    model = train(["a"], tokenizer, 1)
    model.score_ids = lambda ids: np.where(ids == model.vocab.ids["</s>"], 0.0, -1.0)
    result = scored(model, text + " .")
    result["words"].pop()
    assert [text[word["start"] : word["end"]] for word in result["words"]] == text.split()
    alone = [scored(model, word, words=False)["logprob"] for word in text.split()]
    assert column(result, "logprob") == alone


def test_a_model_of_characters_pays_for_a_space_with_the_next_word():
    result = scored(train([CORPUS], "characters"), "a cat")
    p = result["logprobs"]
    assert column(result, "logprob") == [p[0], sum(p[1:5])]


def test_a_function_is_scored_by_the_word():
    model = FunctionModel(lambda _: {"tea": 0.5, "<unk>": 0.25, "</s>": 0.25}, ["tea", "</s>"])
    result = scored(model, "tea coffee")
    assert np.exp(column(result, "logprob")) == pytest.approx([0.5, 0.25])
    assert column(result, "unknown") == [False, True]


def test_an_impossible_word_leaves_the_others_their_scores(client):
    words = client.score("the sat on", words=True).words
    assert [word.logprob for word in words] == [math.log(0.6), None, pytest.approx(math.log(0.7))]


@given(text=TEXTS, prompt=st.sampled_from(["", "the", "the "]), bos=st.booleans())
def test_subword_tokens_add_up_to_words(subword, text, prompt, bos):
    text = text.replace("</s>", "<|im_end|>").rstrip()
    result = scored(subword, text, prompt, bos)
    words = result.pop("words")
    assert result == scored(subword, text, prompt, bos, words=False)
    assert [text[word["start"] : word["end"]] for word in words] == text.split()
    for at, word in enumerate(words, 1):
        so_far = scored(subword, text[: word["end"]], prompt, bos, words=False)["logprob"]
        assert sum(each["logprob"] for each in words[:at]) == pytest.approx(so_far)


def test_the_correction_moves_the_chance_of_a_space_to_the_word_before(llama):
    def chance(context, test):
        return sum(p for token, p in llama(["<s>", *context]).items() if test(token))

    def space(*context):
        return chance(context, lambda token: token.startswith((" ", "<0x20>", "<|im_end|>")))

    result = scored(llama, "The cat\nsat", bos=True)
    tokens = result["tokens"]
    no_space = chance([], lambda token: not token.startswith((" ", "<0x20>")))
    line_end = chance(tokens[:2], lambda token: token[0] in "\t\n\v\f\r")
    factors = [space("The") / no_space, line_end / space("The"), space(*tokens) / line_end]
    changes = np.subtract(column(result, "logprob_corrected"), column(result, "logprob"))
    assert np.exp(changes) == pytest.approx(factors, rel=1e-4)


def test_a_word_scores_the_same_after_a_prompt_and_before_a_stop_token(subword):
    whole = column(scored(subword, "the cat sat", bos=True), "logprob_corrected")
    rest = scored(subword, "cat sat", "the ", bos=True, eos=True)
    assert column(rest, "logprob_corrected") == pytest.approx(whole[1:])
    assert column(rest, "start") == [0, 4]


def test_a_network_of_your_own_gets_the_correction(tmp_path, llama):
    own = NetworkModel(lambda ids: llama.distribution(ids).values, make_tiny_llama(tmp_path))
    for bos in (False, True):
        assert scored(own, "The cat sat.", bos=bos) == scored(llama, "The cat sat.", bos=bos)


def test_a_token_that_a_network_forbids_is_impossible_when_corrected_too(tmp_path, llama):
    logits = np.where(llama.tokenizer.first_bytes == ord(" "), -np.inf, 0.0)
    result = scored(NetworkModel(lambda _: logits, make_tiny_llama(tmp_path)), "The cat sat")
    first, *rest = column(result, "logprob_corrected")
    assert math.isfinite(first)
    assert rest == [-math.inf, -math.inf]


def test_words_are_read_in_the_same_pack_as_tokens(llama, monkeypatch):
    texts, passes, finish = ["The cat sat.", "A dog sat on a rug."] * 20, [], llama.batcher.finish
    monkeypatch.setattr(llama.batcher, "finish", lambda job: (passes.append(job), finish(job)))
    prompt, encode = read_prompt(llama.tokenizer, "", True, None, NO_CAP)
    score(llama, prompt, [encode(text, NO_CAP) for text in texts], words_of=texts)
    assert len(passes) <= 2


@pytest.mark.parametrize("contexts", [1, 3])
@pytest.mark.parametrize("bos", [False, True])
def test_a_text_that_fills_the_context_has_words_too(llama, contexts, bos):
    text = " cat" * llama.max_model_len * contexts
    plain = scored(llama, text, bos=bos, words=False)
    assert column(scored(llama, text, bos=bos), "logprob") == plain["logprobs"]


def test_plain_text_pays_for_a_stop_token_only_if_asked(subword):
    plain, closed = scored(subword, "the cat"), scored(subword, "the cat", eos=True)
    assert closed["tokens"] == [*plain["tokens"], "<|im_end|>"]
    assert closed["words"] == plain["words"]


def test_a_prompts_last_space_belongs_to_the_text(subword):
    assert scored(subword, "cat", "the ", words=False) == scored(
        subword, " cat", "the", words=False
    )
    assert scored(subword, "", "the ")["tokens"] == []


def test_bos_puts_one_start_token_in_front(subword):
    for prompt in ("", "the", "<s>the"):
        tokens = read_prompt(subword.tokenizer, prompt, True, None, NO_CAP)[0].tokens
        assert (tokens[0], tokens.count("<s>")) == ("<s>", 1)
    expected = subword(["<s>", " cat"])[" the"]
    assert scored(subword, " cat the", bos=True)["logprobs"][1] == pytest.approx(math.log(expected))


def test_the_end_of_a_sentence_in_italics_is_no_part_of_its_last_word():
    model = train([CORPUS])
    plain, marked = (scored(model, text) for text in ("sat. The sat.", "_sat._ The _sat._"))
    assert column(marked, "logprob") == column(plain, "logprob")


def test_offsets_hold_where_a_tokenizer_joins_accents(tmp_path):
    path = make_tiny_llama(tmp_path) / "tokenizer.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"normalizer": {"type": "NFC"}}))
    model = transformer.load(tmp_path)
    apart, joined = (scored(model, f"caf{e} <|im_end|> cat") for e in ("e\u0301", "é"))
    assert column(apart, "logprob") == column(joined, "logprob")
    assert column(apart, "start") == [0, 6, 17]


def test_words_keep_their_scores_where_a_tokenizer_drops_a_character(tmp_path):
    path = make_tiny_llama(tmp_path) / "tokenizer.json"
    dropping = {"type": "Replace", "pattern": {"Regex": "[\x04\x1d]"}, "content": ""}
    path.write_text(json.dumps(json.loads(path.read_text()) | {"normalizer": dropping}))
    model = transformer.load(tmp_path)
    the, cat, sat = column(scored(model, "The  cat sat"), "logprob")
    assert column(scored(model, "The \x04 cat sat"), "logprob") == [the, 0, cat, sat]
    the, stop, sat = scored(model, "The. sat")["logprobs"]
    assert column(scored(model, "The\x1d. sat"), "logprob") == [the, stop, sat]


def test_words_need_a_text(server):
    assert server.error("/score", tokens=["the"], words=True)["param"] == "words"
    assert server.ok("/score", text=" \n", words=True)["words"] == []
    assert "words" not in server.ok("/score", text="the cat", bos=True, cache_salt="a")
