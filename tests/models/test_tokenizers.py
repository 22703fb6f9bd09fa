from itertools import chain

import pytest

from nextword.models.tokenizers import TOKENIZERS, base

WORDS, LINES, WHITESPACE, CHARACTERS = TOKENIZERS.values()


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        (
            "Mr. Lee joined the C.I.A. in May. Él vino.",
            "Mr. Lee joined the C.I.A. in May . </s> Él vino .",
        ),
        ("A hard-wrapped\nLine goes on", "A hard-wrapped Line goes on"),
        ("Title\r\n \r\nText", "Title </s> Text"),
        ('"Why?" she asked. "No."', "“ Why ? ” she asked . </s> “ No . ”"),
        ("It’s 3.5, or 1,000 at 10:30?! Yes", "It's 3.5 , or 1,000 at 10:30 ? ! </s> Yes"),
        ("the cat sat. the dog ran.", "the cat sat . </s> the dog ran ."),
        ("Ask J. Smith. So did I. Then", "Ask J. Smith . </s> So did I . </s> Then"),
        ("Hello?... Yes", "Hello ? ... </s> Yes"),
        ("It was _good._ She sat.The end", "It was _good . _ </s> She sat . </s> The end"),
        ('He said, "', "He said , “"),
        ("Well... no--never", "Well ... no -- never"),
        ("猫だ。犬", "猫 だ 。 </s> 犬"),
        ("de\u0301ja\u0300 हिन्दी", "déjà हिन्दी"),
    ],
)
def test_words(text, tokens):
    assert WORDS.split(text) == tokens.split()


@pytest.mark.parametrize(
    "prose",
    [
        "Well, I don't know (yet); do you? “No,” she said—twice.",
        "猫だ。「犬」も｜鳥――だ…［注］。",
        "Oui, dit-il. --Non, _jamais._",
        "¿Qué? It's $5, or 50%.",
    ],
)
def test_words_spell_back_to_prose(prose):
    assert "".join(WORDS.detokenize(WORDS.split(prose), "<s>")) == prose


def test_whitespace_splits_as_kenlm_does():
    assert WHITESPACE.split(" a,\tb\xa0c \r\n\n d") == ["a,", "b\xa0c", "</s>", "d"]


def test_characters_keep_spaces_and_lines():
    tokens = CHARACTERS.split("a b\nc")
    assert tokens == ["a", " ", "b", "</s>", "c"]
    assert "".join(CHARACTERS.detokenize(tokens, "<s>")) == "a b\nc"


@pytest.mark.parametrize("tokenizer", TOKENIZERS.values(), ids=TOKENIZERS)
def test_a_document_is_the_same_in_any_blocks_and_with_typed_markers(tokenizer, monkeypatch):
    plain = list(chain(*tokenizer.split_document("One two.\n\nThree\n\n" * 9)))
    monkeypatch.setattr(base, "BLOCK", 5)
    marked = "<s> One two. </s>\r\n\r\n</s>\r\n\r\n<s> Three </s>\r\n\r\n" * 9
    assert list(chain(*tokenizer.split_document(marked))) == plain
    assert plain.count("</s>") == 18


@pytest.mark.parametrize("tokenizer", TOKENIZERS.values(), ids=TOKENIZERS)
def test_spelling_does_not_depend_on_batches(tokenizer):
    tokens = ["(", "</s>", "猫", "</s>", "犬", ",", "a", "</s>", "b"]
    singly = [
        tokenizer.detokenize([b], a)[0] for a, b in zip(["<s>", *tokens], tokens, strict=False)
    ]
    assert singly == tokenizer.detokenize(tokens, "<s>")
