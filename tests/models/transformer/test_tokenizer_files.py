"""The tokenizer on long texts, and on the files that it is read from."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.errors import NextwordError
from nextword.models import transformer
from nextword.models.transformer import tokenizer as module
from tests.tiny_llama import make_tiny_llama


def edit(path, change):
    content = json.loads(path.read_text())
    change(content)
    path.write_text(json.dumps(content))


@pytest.mark.parametrize("sentencepiece", [False, True])
def test_a_file_read_in_parts_has_the_tokens_of_the_whole(make, monkeypatch, sentencepiece):
    tokenizer = make(sentencepiece=sentencepiece).tokenizer
    text = "The cat  sat,\n\nthe dog's 12 rug.<|im_end|>猫である。 the cat\r\n" * 5
    whole = tokenizer.encode(text, 10_000).tokens
    for size in range(20, 60):
        monkeypatch.setattr(module, "PART_CHARACTERS", size)
        assert tokenizer.encode_document(text).tokens == whole


@pytest.mark.parametrize("unit", [" assistant", "a"])
def test_a_file_may_be_longer_than_a_prompt(model, unit):
    text = unit * (module.MAX_CHARACTERS // len(unit) + 1)
    assert "".join(model.tokenizer.encode_document(text).tokens) == text


@given(st.sets(st.text("<|a]", min_size=1, max_size=4), min_size=1), st.text("<|a]"))
def test_the_longest_special_token_is_found(names, text):
    plain = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    assert re.findall(module._any_of(sorted(names)), text) == re.findall(plain, text)


def test_a_thousand_special_tokens_are_not_tried_one_by_one():
    assert module._any_of(sorted(f"<SPECIAL_{n}>" for n in range(1000))).count("SPECIAL") == 1


@pytest.mark.parametrize("keeps_special_tokens", [False, True])
def test_a_tokenizer_with_no_vocabulary_gives_a_message(tmp_path, keeps_special_tokens):
    def empty(content):
        content["model"] |= {"vocab": {}, "merges": []}
        content["added_tokens"] *= keeps_special_tokens

    edit(make_tiny_llama(tmp_path) / "tokenizer.json", empty)
    with pytest.raises(NextwordError, match="has no vocabulary"):
        transformer.load(tmp_path)


def test_a_vocabulary_that_lacks_a_letter_loads(tmp_path):
    def without_a(content):
        vocab = content["model"]["vocab"]
        vocab["zzz"], content["model"]["merges"] = vocab.pop("a"), []

    edit(make_tiny_llama(tmp_path) / "tokenizer.json", without_a)
    assert transformer.load(tmp_path).tokenizer.tokenize("b", 10) == ["b"]


def test_special_tokens_may_be_named_in_the_older_file(tmp_path):
    make_tiny_llama(tmp_path)
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": null, "add_bos_token": false}')
    edit(tmp_path / "config.json", lambda config: config.pop("eos_token_id", None))
    named = {"eos_token": {"content": "<|im_end|>"}, "pad_token": "<s>"}
    (tmp_path / "special_tokens_map.json").write_text(json.dumps(named))
    model = transformer.load(tmp_path)
    assert model.stop_ids == {2}
    assert model.tokenizer.named_tokens == {"eos_token": "<|im_end|>", "pad_token": "<s>"}
