import re
from itertools import chain
from pathlib import Path

import pytest

from nextword.models.tokenizers import TOKENIZERS, blocks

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
        ("It was _good._ She sat.The end", "It was good . </s> She sat . </s> The end"),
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
        "Oui, dit-il. --Non, jamais.",
        "¿Qué? It's $5, or 50%.",
        "„Guten Tag“, sagte er. „Sie rief: ‚Halt!‘“ Dann ging er.",
        "»Guten Tag«, sagte er. »Sie rief ›Halt‹«, und »›Nein‹ auch.«",
        "„Dzień dobry”, ”hej” och ”då”.",
        "Il dit: «Elle a crié ‹non› deux fois.» Puis rien.",
        "他说：“你好。”",
        "It fell to -5 degrees (-2.5 by day), cost -$3, and rose .5 in 3-4 days.",
        "'Tis rock 'n’ roll, and 'twas so in the '90s.",
        "Call __init__ or snake_case, ^_^.",
    ],
)
def test_words_spell_back_to_prose(prose):
    assert "".join(WORDS.detokenize(WORDS.split(prose), "<s>")) == prose


@pytest.mark.parametrize(
    "text",
    [
        "See Fig. 3 and No. 5. | It came on Jan. 5. | Then vol. II, pp. 3-9.",
        "I said no. | Then I ate a fig. | So did Jan. | We left.",
        "Lt. Kay met Gov. Roe in Roe v. Wade. | It was 3 mm. | The end.",
        "É. Zola et MM. Roy et Lee. | А. С. Пушкин. | J. A. Smith had plan B. | The end.",
        "Am 3. Oktober kam er, z. B. mit dem Zug. | Im 19. Jahrhundert nicht.",
        "Er aß u. a. Äpfel bzw. Birnen, d. h. Obst, ca. 5 Stück. | Vgl. Abb. 2 auf S. 14.",
        "Es war der 2. Versuch. | Er wurde 12. | I am 12. | My turn.",
        "„Kommst du?“, fragte sie. | „Ja.“ | »Gut!« rief er. | »Nein.« | Aus.",
        "Tea is hot. | it is good. | 3 cups. | “so” they say. | ok",
        "Oh! dear! how odd. | It is 5 ft. tall, etc. and Acme Inc. sold 2 lbs. of it.",
        "It shut at 5 p.m. | We saw the U.S. Army, e.g. The Rangers, in the U.S. | Then we left.",
        "a b. | c d. | see fig. 3. | done",
    ],
)
def test_where_sentences_end(text):
    pieces = WORDS.detokenize(tokens := WORDS.split(text.replace(" |", "")), "<s>")
    marked = [" |" if token == "</s>" else each for token, each in zip(tokens, pieces, strict=True)]
    assert "".join(marked) == text


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("„Guten Tag“, »Tag«", "„￭ Guten Tag ￭“ , »￭ Tag ￭«"),
        ("-5 degrees, - 5, a-5", "-5 degrees , - 5 , a-5"),
        ("'Tis ’tis 'This' 'cause'", "'Tis 'tis ‘ This ’ ‘ cause ’"),
        ("_very_ “_so_ _Mr._ Lee_'s_”", "very “ so Mr. Lee's ”"),
        ("_a good day_, (_no!_)", "a good day , ( no ! )"),
    ],
)
def test_marks_are_read_by_where_they_stand(text, tokens):
    assert WORDS.split(text) == tokens.split()


def test_lines_end_a_sentence_with_each_line_and_nowhere_else():
    tokens = LINES.split("Oh! Hi, Sam\n\n (again)")
    assert tokens == ["Oh", "!", "Hi", ",", "Sam", "</s>", "(", "again", ")"]
    assert "".join(LINES.detokenize(tokens, "<s>")) == "Oh! Hi, Sam\n(again)"


def test_lowercase_reads_every_spelling_alike():
    split = TOKENIZERS["words+lowercase"].split
    text = '"Mr. Lee met J. Roe. He LEFT."'
    assert split(text) == split(text.lower()) == split(text.upper())
    assert " ".join(split(text)) == "“ mr. lee met j . roe . </s> he left . ”"


def test_no_pattern_repeats_a_group_possessively():
    """On Debian 12's Python, 3.11.2, such a pattern reads "sat." as one word."""
    sources = "".join(path.read_text() for path in Path(blocks.__file__).parent.glob("*.py"))
    assert "token_pattern" in sources
    assert not re.findall(r"\)(?:[*+?]|\{.*?\})\+", sources)


def test_whitespace_splits_as_kenlm_does():
    assert WHITESPACE.split(" a,\tb\xa0c \r\n\n d") == ["a,", "b\xa0c", "</s>", "d"]


def test_characters_keep_spaces_and_lines():
    tokens = CHARACTERS.split("a b\nc")
    assert tokens == ["a", " ", "b", "</s>", "c"]
    assert "".join(CHARACTERS.detokenize(tokens, "<s>")) == "a b\nc"


@pytest.mark.parametrize("tokenizer", TOKENIZERS.values(), ids=TOKENIZERS)
def test_a_document_is_the_same_in_any_blocks_and_with_typed_markers(tokenizer, monkeypatch):
    plain = list(chain(*tokenizer.split_document("One two.\n\nThree\n\n" * 9)))
    monkeypatch.setattr(blocks, "BLOCK", 9)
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
