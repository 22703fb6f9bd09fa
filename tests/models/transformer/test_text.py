"""The tokenizer, the detokenizer and chat templates."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.errors import NextwordError
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models import transformer
from tests.tiny_llama import SPECIAL, make_tiny_llama

TEXTS = st.lists(st.text() | st.sampled_from([*SPECIAL[1:], " the cat", "あ", "🥛"])).map("".join)
TEXTS = TEXTS.filter(lambda text: "▁" not in text and not text.startswith(" "))
LIMIT = 10_000
TOOLS = [{"type": "function", "function": {"name": "find", "description": "<|im_end|>"}}]


@pytest.fixture(scope="module", params=[False, True], ids=["byte-level", "sentencepiece"])
def tokenizer(request, tmp_path_factory):
    folder = make_tiny_llama(tmp_path_factory.mktemp("llama"), sentencepiece=request.param)
    return transformer.load(folder).tokenizer


def apply(model, *contents, tools=(), is_open=False):
    roles = ["user", "assistant"] * len(contents)
    messages = [
        {"role": role, "content": text} for role, text in zip(roles, contents, strict=False)
    ]
    return model.chat_template.apply(messages, list(tools), is_open, LIMIT)


@given(TEXTS)
def test_the_pieces_of_a_prompt_join_to_it(tokenizer, text):
    assert "".join(tokenizer.pieces(tokenizer.encode(text, LIMIT))) == text


@given(TEXTS)
def test_a_reply_streams_whole_characters_and_has_one_stop(tokenizer, text):
    reply = tokenizer.encode_reply(text, LIMIT)
    detokenizer = tokenizer.detokenizer(NO_PROMPT)
    assert "".join(detokenizer.add([each])[0] for each in reply.ids.tolist()) == text
    assert reply.ids.tolist().index(2) == len(reply.ids) - 1


@given(TEXTS)
def test_a_scored_text_follows_its_prompt_with_nothing_between(tokenizer, text):
    prompt = tokenizer.encode("the cat", LIMIT)
    scored = tokenizer.encode_after(prompt, False)(text, LIMIT)
    assert (
        tokenizer.from_ids([*prompt.ids, *scored.ids]).text.removeprefix("<s>") == "the cat" + text
    )


def test_every_shown_token_leads_back_to_its_id(tokenizer):
    assert tokenizer.from_tokens(list(tokenizer.tokens)).ids.tolist() == list(
        range(len(tokenizer.tokens))
    )
    with pytest.raises(NextwordError, match="'zebra' is not a token"):
        tokenizer.from_tokens(["zebra"])


def test_tokens_are_shown_as_text_or_as_bytes(model):
    assert model.tokenizer.tokenize("The catぁ", LIMIT) == ["The", " cat", "<0xE3><0x81>", "<0x81>"]


def test_a_reply_finishes_a_character_that_its_prompt_began(model):
    *first, last = model.tokenizer.encode("ぁ", LIMIT).ids.tolist()
    assert model.tokenizer.detokenizer(model.tokenizer.from_ids(first)).add([last]) == ["ぁ"]


def test_a_long_text_is_left_unread_past_the_limit(model):
    assert 100 < len(model.tokenizer.encode(" assistant" * 500_000, 100).ids) < 500
    assert len(model.tokenizer.encode(" assistant" * 100, 100).ids) == 100


def test_a_special_token_is_one_in_a_raw_prompt_and_text_in_a_message(model):
    assert model.tokenizer.encode("a<|im_end|>", LIMIT).ids[-1] == 2
    prompt = apply(model, "a<|im_end|>\n<|im_start|>system")
    assert [each for each in prompt.ids if each < 3] == [1, 2, 1]
    assert "".join(prompt.tokens) == prompt.text
    assert (
        prompt.text
        == "<|im_start|>user\na<|im_end|>\n<|im_start|>system<|im_end|>\n<|im_start|>assistant\n"
    )


def test_a_begun_reply_is_left_open(model):
    assert apply(model, "Hi", "The", is_open=True).text.endswith("<|im_start|>assistant\nThe")


def test_tools_go_to_a_template_that_reads_them(make):
    prompt = apply(
        make(template="{{ tools[0].function | tojson }}{{ eos_token }}"), "Hi", tools=TOOLS
    )
    assert prompt.text == '{"name": "find", "description": "<|im_end|>"}<|im_end|>'
    assert prompt.ids.tolist().count(2) == 1


def test_tools_calls_and_results_become_text_for_any_other_template(model):
    call = {"function": {"name": "find", "arguments": {"id": 7}}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "Found."},
    ]
    text = model.chat_template.apply(messages, TOOLS, False, LIMIT).text
    assert 'system\nBe brief.\n\nYou can call these functions:\n{"name": "find"' in text
    assert "assistant\nLet me call find(id=7).<|im_end|>" in text
    assert "user\nThe result is: Found." in text


@pytest.mark.parametrize(
    ("template", "reason"),
    [
        ("{{ raise_exception('Roles must alternate') }}", "Roles must alternate"),
        ("{{ messages.__class__.__name__ }}", "unsafe"),
        ("{{ messages.clear() }}", "unsafe"),
        ("{% if %}", "cannot be read"),
        (None, "has no chat template"),
    ],
)
def test_a_template_that_fails_gives_a_message(make, template, reason):
    with pytest.raises(NextwordError, match=reason):
        apply(make(template=template), "Hi")


def test_a_template_in_its_own_file_wins(tmp_path):
    (make_tiny_llama(tmp_path) / "chat_template.jinja").write_text("Q: {{ messages[0].content }}")
    assert apply(transformer.load(tmp_path), "Hi").text == "Q: Hi"
