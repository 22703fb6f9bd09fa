"""Tables in spreadsheets: reading them as they are really saved, and writing them back."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.errors import NextwordError
from nextword.models.formats import load_counts, load_model
from nextword.models.formats.csv_cells import NumberReader, read_word, write_word
from nextword.models.formats.csv_reader import read_csv
from nextword.models.formats.csv_writer import format_csv
from nextword.models.table.counts import normalized, table_from_sheet
from nextword.models.table.model import Table
from tests.helpers import SEED_0, TOY, nextword

TEA = {"<s>": {"tea": 1}, "tea": {"tea": 0.25, "</s>": 0.75}}
ENTRIES = "from,to,probability\n<s>,tea,1\ntea,tea,0.25\ntea,</s>,0.75\n"
MATRIX = ",tea,</s>\n<s>,1,\ntea,0.25,0.75\n"


def in_order(rows):
    return [(word, list(row.items())) for word, row in rows.items()]


def findings(text):
    with pytest.raises(NextwordError) as refused:
        table_from_sheet(read_csv(text))
    return [(each["code"], each["row"]) for each in refused.value.details], str(refused.value)


SAVED_AS = {
    "plain": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old Mac": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "quoted decimal commas": lambda text: text.replace("0.25", '"0,25"').replace("0.75", '"0,75"'),
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "per cents": lambda text: text.replace("0.25", "25%").replace("0.75", "75.0\xa0%"),
    "fractions": lambda text: text.replace("0.25", "1/4").replace("0.75", "7.50E-01"),
    "typed with spaces": lambda text: text.replace(",", " , "),
    "blank lines": lambda text: text.replace("\n", ",,\n,,,,\n\n"),
    "a title": lambda text: 'Tea, by class 4b,,\n"Made on\n2 May",2024,\n\n' + text,
    "margins": lambda text: "Tea\n" + "".join(f",,{line}\n" for line in text.splitlines()),
    "a footnote": lambda text: text + "\nCounted from the book\nSource:,page four\n",
    "notes": lambda text: text.replace("0.75", "0.75,checked twice"),
    "the header again": lambda text: text.replace("\ntea", f"\n{text.splitlines()[0]}\ntea", 1),
}


@pytest.mark.parametrize("layout", [ENTRIES, MATRIX], ids=["entries", "matrix"])
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_table_loads_however_it_was_saved(layout, save):
    assert in_order(Table(read_csv(save(layout))).rows) == in_order(TEA)


LAID_OUT = {
    "no header": ENTRIES.partition("\n")[2],
    "another language": ENTRIES.replace("from,to,probability", "von,nach,Anteil"),
    "longer headings": ENTRIES.replace("from,to,probability", "Word,Next word,Probability (0-1)"),
    "pandas": ",probability,to,from\n0,1,tea,<s>\n1,0.25,tea,tea\n2,0.75,</s>,tea\n",
    "merged cells": "from,to,p\n<s>,tea,1\ntea,tea,0.25\n,</s>,0.75\n",
    "subtotals": "from,to,p\n<s>,tea,1\n<s> Total,,1\ntea,tea,.25\ntea,</s>,.75\nGrand Total,,2\n",
    "square": ",<s>,tea,</s>\n<s>,0,1,0\ntea,0,0.25,0.75\n</s>,0,0,1\n",
    "R": '"","tea","</s>"\n"<s>",1,NA\n"tea",0.25,0.75\n',
    "a column for each word": ",<s>,tea\ntea,1,0.25\n</s>,,0.75\n",
    "a check column": "from/to,tea,</s>,Sum\n<s>,1,-,1\ntea,0.25,0.75,1\n",
    "an unnamed check column": ",tea,</s>\n<s>,1,,1\ntea,0.25,0.75,1\n",
    "a pivot table": (
        "Sum of p,Column Labels\nRow Labels,tea,</s>,Grand Total\n"
        "<s>,1,,1\ntea,0.25,0.75,1\nGrand Total,1.25,0.75,2\n"
    ),
}


@pytest.mark.parametrize("text", LAID_OUT.values(), ids=LAID_OUT)
def test_a_table_loads_however_it_was_laid_out(text):
    assert in_order(Table(read_csv(text)).rows) == in_order(TEA)


@pytest.mark.parametrize("word", ["x", "total", "all", "1", "from", ";", "-", "NA"])
@pytest.mark.parametrize("matrix", [False, True])
def test_a_word_is_not_taken_for_a_total_a_number_or_a_blank(word, matrix):
    """Each line and column of this table is the sum of the others."""
    coin = {"<s>": {"</s>": 0.5, word: 0.5}, word: {"</s>": 0.5, word: 0.5}}
    assert Table(read_csv(format_csv(coin, matrix=matrix))).rows == coin


@pytest.mark.parametrize(
    ("cell", "others", "number"),
    [
        ("0,333", [], 0.333),
        ("33,3 %", [], 0.333),
        ("1,000", ["0,5"], 1),
        ("1,000", ["0.5"], 1000),
        ("1.250", ["1.234.567"], 1250),
        ("1.234,5", [], 1234.5),
        ("1\u202f250", [], 1250),
        ("０．２５", [], 0.25),
        ("1,2,3", [], "1,2,3"),
        ("1,234E-05", [], 1.234e-5),
        ("1e999", [], "1e999"),
    ],
)
def test_numbers(cell, others, number):
    assert NumberReader([cell, *others]).read(cell, 1) == number


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "There is no table here"),
        ("name,age\nAda,36\n", "There is no table here"),
        ('from,to,count\n<s>,tea,3\ntea,</s>,"1,250"\n', "Line 3: '1,250' may have a decimal mark"),
        ('from,to,p\n<s>,"tea,1\ntea,</s>,1\n', "Line 2 is not valid CSV"),
        ('from,to,p\n<s>,",1\ntea,",1\n', "Line 2 has a line break inside a word"),
        ("from,to,p\n,tea,1\n", "Line 2 has a next word, but none"),
        ("from,to,p\n<s>,,1\n", "Line 2 gives '<s>' a number, but no next word"),
        (MATRIX + ",0.5,0.5\n", "Line 4 has numbers, but no word"),
        (MATRIX.replace("0.75", "0.5,0.25"), "Line 3 has a number in column 4"),
        (MATRIX.replace("0.75", "#DIV/0!"), "Row 'tea' gives '</s>' the text '#DIV/0!'"),
        (MATRIX + "tea,0.1,0.9\n", "Row 'tea' appears more than once"),
        (ENTRIES + "tea,tea,0\n", "Row 'tea' lists 'tea' twice"),
        (ENTRIES.replace("0.75", "NaN"), "the text 'NaN'"),
    ],
)
def test_what_cannot_be_read_is_explained(text, complaint):
    assert complaint in findings(text)[1]


@pytest.mark.parametrize(
    "text",
    [
        ",tea,</s>,Total\n<s>,1,,1\ntea,0.25,0.65,1\n",
        ",tea,</s>,Row sum\n<s>,100%,,100%\ntea,25%,65%,100%\n",
        ",tea,</s>\n<s>,1,\ntea,0.25,0.65\nTotal,1.25,0.75\n",
        ",tea,</s>,Total\n<s>,1,,1\ntea,0.25,0.65,1\nTotal,1.25,0.75,2\n",
        ",<s>,tea\ntea,1,0.25\n</s>,,0.65\nTotal,1,1\n",
        ",<s>,tea,Total\ntea,1,0.25,1.25\n</s>,,0.65,0.75\nTotal,1,1,2\n",
        "from,to,p\n<s>,tea,1\ntea,tea,0.25\ntea,</s>,0.65\ntea Total,,1\n",
    ],
)
def test_a_total_that_is_wrong_leads_to_the_row_that_is(text):
    found, message = findings(text)
    assert (found, "Row 'tea' sums to 0.9" in message) == ([("row_sum", "tea")], True)


def test_counts_get_one_finding_that_points_to_normalize():
    counts = ",tea,</s>\n<s>,4,\ntea,1,3\n"
    for text in (counts, ",tea,</s>\n<s>,100,\ntea,25.0,75.0\n", ",tea,</s>\n<s>,1,\ntea,1,3\n"):
        found, message = findings(text)
        assert ([code for code, _ in found], "--normalize" in message) == (["counts"], True)
        assert Table(normalized(read_csv(text))).rows == TEA
    assert findings(counts.replace("</s>", "</s>,milk").replace(",3", ",3,1"))[0][1:] == [
        ("missing_row", "milk")
    ]


def test_rounding_points_to_normalize_and_a_slip_does_not():
    assert "--normalize" in findings(MATRIX.replace("0.25,0.75", "33%,66%"))[1]
    assert "--normalize" not in findings(MATRIX.replace("0.25", "2.5"))[1]


def test_counts_in_json_are_normalized_too(tmp_path):
    path = tmp_path / "counts.json"
    path.write_text('{"<s>": {"tea": 4}, "tea": [["tea", 1], ["</s>", 3]]}')
    with pytest.raises(NextwordError, match="--normalize"):
        load_model(path)
    assert load_counts(path).rows == TEA


@pytest.mark.parametrize(
    "word", ["=1+1", "+", "-", "@x", "007", "1e5", "1/2", "Mar-5", "TRUE", "#n/a", "'tis"]
)
def test_words_that_a_spreadsheet_would_change_are_marked_as_text(word):
    assert write_word(word) == f"'{word}"
    assert write_word(f" {word}\t") == f"<U+0020>{word}<U+0009>"


@pytest.mark.parametrize("word", ["'tis", "'80s", "'", "1984", "="])
def test_a_word_typed_without_the_mark_is_read_as_typed(word):
    assert read_word(word) == word


def test_a_matrix_keeps_the_order_of_the_rows_where_it_can():
    table = {"<s>": {"b": 0.5, "</s>": 0.5}, "b": {"a": 0.5, "b": 0.5}, "a": {"</s>": 1}}
    assert in_order(Table(read_csv(format_csv(table, matrix=True))).rows) == in_order(table)
    assert Table(read_csv(format_csv(TOY, matrix=True))).rows == TOY


def test_a_huge_matrix_is_refused():
    with pytest.raises(NextwordError, match="up to 1,000 words"):
        format_csv({f"w{n}": {"</s>": 1} for n in range(1001)}, matrix=True)


def test_a_spreadsheet_is_a_model_file_like_any_other(start_server, tmp_path):
    (tmp_path / "tea.tsv").write_text(MATRIX.replace(",", "\t"), "utf-16")
    (tmp_path / "counts.CSV").write_text(",tea,</s>\n<s>,4,\ntea,1,3\n")
    (tmp_path / "copy.csv").write_text(format_csv(TOY), "utf-8")
    server = start_server("--tables", tmp_path)
    assert server.ok("/generate", model="copy", seed=0)["text"] == SEED_0
    assert server.get("/models/tea").json()["table"] == TEA
    assert server.ok("/validate", model="counts")["errors"][0]["code"] == "counts"


def test_train_writes_a_spreadsheet(tmp_path):
    assert nextword("train", "-o", tmp_path / "t.csv", input="Tea is hot.").returncode == 0
    assert load_model(tmp_path / "t.csv").rows["Tea"] == {"is": 1}


def test_a_layout_is_only_for_a_spreadsheet(tmp_path):
    done = nextword("convert", "toy", tmp_path / "toy.json", "--matrix")
    assert (done.returncode, "are for writing .csv" in done.stderr) == (2, True)


CELLS = ["", "", "<s>", "</s>", "<tokenizer>", "a", "Total", "from", "to", "p", "1", "0.5", "x y"]


@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=6))
def test_any_sheet_gives_a_table_or_a_message(lines):
    try:
        document = read_csv("\n".join(map(",".join, lines)))
        assert "<s>" in table_from_sheet(normalized(document)).rows
    except NextwordError as error:
        assert error.code in ("invalid_csv", "invalid_table")
