"""POST /convert"""

import json

import pytest

from tests.helpers import TOY

COUNTS = "Tea\n;tea;</s>\n<s>;4;\ntea;1;3\n"


def codes(reply):
    return [each["code"] for each in reply["errors"]]


def test_a_table_goes_to_csv_and_back(client):
    toy = client.convert(model="toy")
    assert (toy.valid, toy.warnings[0].code) == (True, "greedy_cycle")
    assert toy.csv.startswith('\ufefffrom,to,probability\r\n"<s>","the",0.6\r\n')
    assert json.dumps(client.convert(csv=toy.csv).table) == json.dumps(TOY)
    matrix = client.convert(table=TOY, matrix=True, decimal_comma=True).csv
    assert matrix.splitlines()[1].startswith('"<s>";"0,6";"0,4";')


def test_counts_come_back_with_their_finding_until_they_are_normalized(server):
    reply = server.ok("/convert", csv=COUNTS)
    assert (reply["table"]["tea"], codes(reply)) == ([["tea", 1], ["</s>", 3]], ["counts"])
    reply = server.ok("/convert", table=reply["table"], normalize=True)
    assert (reply["table"]["tea"], codes(reply)) == ([["tea", 0.25], ["</s>", 0.75]], [])


def test_work_in_progress_can_be_saved_and_opened(server):
    table = {"<s>": [["1984", "=half"], ["tea", 0.2], ["tea", -1]], "tea": []}
    saved = server.ok("/convert", table=table)
    assert "empty_row" in codes(saved)
    assert server.ok("/convert", csv=saved["csv"]) == saved
    odd = server.ok("/convert", table={"<s>": {"a": [1]}, "a": 5}, normalize=True)
    assert odd["table"] == {"<s>": [["a", "[1]"]], "a": []}


def test_a_served_file_that_is_not_valid_can_be_opened(start_server, tmp_path):
    (tmp_path / "counts.csv").write_text(COUNTS)
    (tmp_path / "twice.json").write_text('{"<s>": {"a": 0.5}, "<s>": {"</s>": 0.5}}')
    (tmp_path / "marks.csv").write_text("name,subject,mark\nAda,maths,97\nBo,art,80\n")
    (tmp_path / "broken.json").write_text("{")
    server = start_server("--tables", tmp_path)
    assert server.ok("/convert", model="counts") == server.ok("/convert", csv=COUNTS)
    assert server.ok("/convert", model="twice")["table"] == {"<s>": [["a", 0.5], ["</s>", 0.5]]}
    for name in ("marks", "broken"):
        reply = server.ok("/convert", model=name)
        assert (reply["table"], reply["csv"], reply["valid"]) == (None, None, False)


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"csv": COUNTS, "model": "toy"}, "Send one of"),
        ({"csv": "Dear class"}, "There is no table here"),
        ({"table": [1]}, "A table is an object of rows"),
        ({"model": "assistant"}, "needs a table"),
        ({"csv": 'from,to,p\n"' + "all " * 32_000 + '\nx",,1\n'}, "Line 2"),
        ({"csv": f",{'a' * 100_000},</s>\n" + "<s>,1,\n" * 50_000}, "too large"),
        ({"csv": "a\n" * 200_001}, "too large"),
        ({"csv": "from,to,p\n" + "a" * 100_000 + ",b,1\n,b,1" * 50_000}, "too large"),
    ],
)
def test_refusals(server, body, complaint):
    assert complaint in server.error("/convert", **body)["message"]
