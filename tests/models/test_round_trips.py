"""Whatever table is valid comes back the same from every format."""

from random import Random

import pytest

from nextword.errors import NextwordError
from nextword.models.formats import load_model, save_model
from nextword.models.table.model import Table

# Words that mean something to a spreadsheet, to a format or to one of our readers.
WORDS = r"""
    from to p n word count total Total all sum NA NaN TRUE - – 0 1 007 1,000 0.5 50% 1/2 ² 80s
    <unk> <UNK> <U+0020> '<U+0020> \data\ \end\ # . , ; | " ' '' 'tis =1 sep=; 猫 é
""".split()  # noqa: SIM905
WORDS += [" ", "a b", " =1", "a\n", "\r", "\t", "\0", "\xa0", "\x85", "\u2028", "\ufeff", "z" * 200]
CHARACTERS = " \t\r\n\xa0\ufeff\0'\",;|=-<>U+01aé\\"
WEIGHTS = [0, 1, 1, 1, 2, 1.234e-5, 1e-30]
TOKENIZERS = ["words", "whitespace", "lines", "characters+lowercase+min_count=2"]
FORMATS = {
    "json": ("json", {}),
    "safetensors": ("safetensors", {}),
    "arpa": ("arpa", {}),
    "csv": ("csv", {}),
    "tsv": ("tsv", {}),
    "decimal comma": ("csv", {"decimal_comma": True}),
    "matrix": ("csv", {"matrix": True}),
    "tsv matrix": ("tsv", {"matrix": True}),
    "decimal comma matrix": ("csv", {"matrix": True, "decimal_comma": True}),
}


def random_table(seed):
    """It may never stop, and have words that nothing leads to or that have no row."""
    rng = Random(seed)
    pool = WORDS[: rng.choice([3, 10, len(WORDS), len(WORDS)])]
    words = rng.sample(pool, rng.randint(1, min(len(pool), 6)))
    words += ["".join(rng.choices(CHARACTERS, k=rng.randint(1, 4)))] * rng.randint(0, 1)
    document = {"<tokenizer>": rng.choice(TOKENIZERS)} if rng.random() < 0.5 else {}
    for word in rng.sample(["<s>", *words], len(words) + 1):
        first, *others = rng.sample([*words, "</s>"], rng.randint(1, len(words) + 1))
        weights = {token: rng.choice(WEIGHTS) for token in others} | {first: 1}
        document[word] = {token: n / sum(weights.values()) for token, n in weights.items()}
        if rng.random() < 0.1:
            document[word].setdefault(rng.choice(WORDS), 0)
    return Table(document)


def entries(table, is_matrix=False):
    """A matrix has one order for all rows, and shows no entry as zero."""
    rows = table.rows.items()
    listed = [((word, token), p) for word, row in rows for token, p in row.items()]
    return sorted(each for each in listed if each[1]) if is_matrix else listed


def assert_same(back, table, is_matrix=False, tolerance=0):
    assert back.tokenizer.name == table.tokenizer.name
    got, wanted = dict(entries(back, is_matrix)), dict(entries(table, is_matrix))
    assert list(got) == list(wanted)
    assert got == pytest.approx(wanted, rel=tolerance, abs=0)


@pytest.mark.parametrize(("ending", "layout"), FORMATS.values(), ids=FORMATS)
def test_through_a_file(tmp_path, ending, layout):
    path = tmp_path / f"table.{ending}"
    for table in map(random_table, range(100)):
        save_model(table, path, **layout)
        assert_same(load_model(path), table, "matrix" in layout, 1e-13 if ending == "arpa" else 0)


def test_through_convert(server):
    for seed in range(60):
        table, layout = (
            random_table(seed),
            {"matrix": seed % 2 == 0, "decimal_comma": seed % 3 == 0},
        )
        csv = server.ok("/convert", table=table.to_document(), **layout)["csv"]
        assert_same(Table(server.ok("/convert", csv=csv)["table"]), table, layout["matrix"])


@pytest.mark.parametrize("token", ["", "z" * 201, "<tokenizer>"], ids=["empty", "long", "reserved"])
def test_what_no_format_could_hold_is_not_valid(token):
    with pytest.raises(NextwordError, match=r"Row '<s>' lists .*, not a word"):
        Table({"<s>": {"</s>": 1, token: 0}})
