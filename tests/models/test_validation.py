import pytest

from nextword.models.report import report_on
from nextword.models.table.model import Table, parse_table
from nextword.models.table.validation import MAX_FINDINGS, MAX_TOKEN_LENGTH, InvalidModelError
from tests.helpers import TOY

STOP = {"</s>": 1}


def faults(document, read=Table):
    with pytest.raises(InvalidModelError) as refused:
        read(document)
    return refused.value.findings


def codes(findings):
    return [(each["code"], each["row"]) for each in findings]


def test_a_short_row_is_named_with_its_sum():
    (finding,) = faults(TOY | {"the": {"cat": 0.4, "dog": 0.3, "mat": 0.1, "rug": 0.1}})
    assert (finding["code"], finding["row"]) == ("row_sum", "the")
    assert "'the' sums to 0.9, not 1. Add 0.1" in finding["message"]


def test_every_fault_is_reported_at_once():
    text = """{"a": {"b": 0.5, "b": 0.5}, "b": {}, "c": {"<s>": 1}, "c": {"<s>": 1},
        "d": {"a": -1, "b": "1", "c": true}, "e": {"ghost": 0.5}, "f": 3, "</s>": {"a": 1}}"""
    assert codes(faults(text, parse_table)) == [
        ("missing_start", "<s>"),
        ("duplicate_key", "c"),
        ("duplicate_key", "a"),
        ("empty_row", "b"),
        ("misplaced_marker", "c"),
        *[("bad_probability", "d")] * 3,
        ("row_sum", "e"),
        ("bad_row", "f"),
        ("misplaced_marker", "</s>"),
        ("missing_row", "ghost"),
    ]


@pytest.mark.parametrize("bad", [float("nan"), float("inf"), None, 1.5, [1], 10**400])
def test_what_is_no_probability(bad):
    assert codes(faults({"<s>": {"</s>": bad}})) == [("bad_probability", "<s>")]


def test_the_tolerance_is_a_millionth():
    def thirds(p):
        return {"<s>": {"a": p, "b": p, "</s>": p}, "a": STOP, "b": STOP}

    assert report_on(Table(thirds(0.333333)))["valid"]
    assert codes(faults(thirds(0.333332))) == [("row_sum", "<s>")]


def test_pairs_are_a_row_too():
    assert list(Table({"<s>": [["b", 0.5], ["</s>", 0.5]], "b": STOP}).rows["<s>"]) == ["b", "</s>"]
    assert codes(faults({"<s>": [["</s>", 0.5], ["</s>", 0.5]]})) == [("duplicate_key", "<s>")]


def test_token_length_is_bounded():
    def with_word(length):
        return {"<s>": {"x" * length: 1}, "x" * length: STOP}

    assert report_on(Table(with_word(MAX_TOKEN_LENGTH)))["valid"]
    assert [each["code"] for each in faults(with_word(MAX_TOKEN_LENGTH + 1))] == ["bad_token"]


def test_findings_are_bounded():
    findings = faults({f"w{n}": {} for n in range(2 * MAX_FINDINGS)})
    assert (len(findings), findings[-1]["code"]) == (MAX_FINDINGS + 1, "too_many_findings")


def test_warnings():
    report = report_on(Table({"<s>": {"x": 1, "y": 0}, "x": {"x": 1}, "y": STOP}))
    assert report["valid"]
    assert codes(report["warnings"]) == [
        ("greedy_cycle", "x"),
        ("never_stops", "<s>"),
        ("never_stops", "x"),
        ("unreachable", "y"),
    ]


def test_a_table_can_name_its_tokenizer():
    rows = {"<s>": {".": 1}, ".": STOP}
    assert Table(rows).tokenizer.name == "words"
    assert Table(rows | {"<tokenizer>": "characters"}).tokenizer.name == "characters"
    assert codes(faults(rows | {"<tokenizer>": ["bpe"]})) == [("bad_tokenizer", None)]
