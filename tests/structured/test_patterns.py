"""Patterns are read as JavaScript reads them, and are met together with a format."""

import datetime
import ipaddress
import re
from urllib.parse import urlsplit
from uuid import UUID

import pytest
from email_validator import validate_email

from nextword.errors import NextwordError
from nextword.structured.formats import FORMATS, is_in_format
from nextword.structured.patterns import parse_tree

# A pattern, what it matches, and what it does not.
JAVASCRIPT = [
    (r"^[\w-\.]+$", "a-b.c", "a/b"),
    (r"^[a-zA-Z0-9\s-_]+$", "a b-c_d", "a.b"),
    (r"^[+-\d]+$", "+-7", ","),
    (r"^[^\d-x]$", "a", "-"),
    (r"^[[&&~~||]+$", "[&~|", "a"),
    (r"^a[]?$", "a", "a]"),
    (r"^[^]$", "\n", "ab"),
    (r"^\cJ[\ci]$", "\n\t", "cJi"),
    (r"^\e\x[\y]$", "exy", "\x1bxy"),
    (r"^\uD83D\uDE00[\u{1F600}-\u{1F601}]$", "😀😁", "😀😂"),
    (r"^ab{e}/{id}$", "ab{e}/{id}", "ax/{id}"),
    (r"^[(?<]$", "?", "P"),
    (r"^(?<twice>\u{61})\k<twice>$", "aa", "ab"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("pattern", "matching", "other"), JAVASCRIPT)
def test_a_pattern_means_what_it_does_in_javascript(build, pattern, matching, other):
    for seed in range(5):
        assert build({"pattern": pattern, "enum": [matching, other]}, seed) == matching
        assert isinstance(build({"pattern": pattern}, seed), str)


def test_the_syntax_of_python_and_rust_keeps_its_meaning(build):
    assert re.fullmatch(r"][A-Z][a-z]", build({"pattern": r"\A[]][[:upper:]]\p{Ll}\z"}))


PARSERS = {
    "email": lambda text: validate_email(text, check_deliverability=False),
    "date": datetime.date.fromisoformat,
    "date-time": lambda text: datetime.datetime.fromisoformat(text).tzinfo,
    "time": datetime.time.fromisoformat,
    "uri": lambda text: urlsplit(text).hostname,
    "ipv4": ipaddress.IPv4Address,
    "uuid": UUID,
}


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("email", r"@acme\.com$"),
        ("email", "^admin"),
        ("date-time", "^2026"),
        ("date-time", r"^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$"),
        ("date", r"^2026-\d{2}-\d{2}$"),
        ("date", "-02-29$"),
        ("time", r"^(?:[01]\d|2[0-3]):[0-5]\d$"),
        ("uri", r"\.pdf$"),
        ("uri", r"^s3://"),
        ("ipv4", r"^10\."),
        ("uuid", "^0000"),
    ],
)
def test_a_format_and_a_pattern_are_both_met(build, name, pattern):
    for seed in range(10):
        text = build({"format": name, "pattern": pattern}, seed)
        assert re.search(pattern, text)
        assert PARSERS[name](text)


def test_a_format_that_the_pattern_rules_out_is_refused(build):
    with pytest.raises(NextwordError, match="in the format 'date'") as caught:
        build({"format": "date", "pattern": "^[a-z]+$"})
    assert caught.value.code == "unsatisfiable_schema"


def test_every_format_passes_its_own_check(build):
    for name in FORMATS:
        assert all(is_in_format(build({"format": name}, seed), [name]) for seed in range(5)), name


def test_pythons_private_parser_still_gives_the_tree_that_we_walk():
    def plain(part):
        if isinstance(part, (tuple, list, type(tree))):
            return [plain(each) for each in part]
        return getattr(part, "name", part)

    tree = parse_tree(r"(?i)(a|.b){2,3}[^c-d\s][^a]\1(?=a)(?>a)a??a?+")
    a = [["LITERAL", 97]]
    either = [["BRANCH", [None, [a, [["ANY", None], ["LITERAL", 98]]]]]]
    assert plain(tree) == [
        ["MAX_REPEAT", [2, 3, [["SUBPATTERN", [1, 0, 0, either]]]]],
        ["IN", [["NEGATE", None], ["RANGE", [99, 100]], ["CATEGORY", "CATEGORY_SPACE"]]],
        ["NOT_LITERAL", 97],
        ["GROUPREF", 1],
        ["ASSERT", [1, a]],
        ["ATOMIC_GROUP", a],
        ["MIN_REPEAT", [0, 1, a]],
        ["POSSESSIVE_REPEAT", [0, 1, a]],
    ]
    assert tree.getwidth() == (6, 13)
    assert tree.state.flags & re.IGNORECASE
