"""/train's n-gram models, and ARPA text in place of a table."""

import math

import pytest

from nextword.models.ngram.training import train
from nextword_client import BadRequestError, Table
from tests.corpora import made_up_text
from tests.helpers import logprobs_of, run_loop

TEXT = "The cat sat. The dog sat down. A dog ran."


@pytest.mark.parametrize(
    ("order", "smoothing"), [(1, "none"), (3, "none"), (2, "add-k"), (5, "kneser-ney")]
)
def test_arpa_text_works_wherever_a_table_does(client, order, smoothing):
    arpa, model = (
        client.train(TEXT, order=order, smoothing=smoothing),
        train([TEXT], None, order, smoothing),
    )
    assert f"ngram {order}=" in arpa
    assert client.validate(arpa).valid
    scored = client.score("The cat sat.", table=arpa)
    assert scored.logprobs == pytest.approx(logprobs_of(model, scored.tokens).tolist(), abs=1e-5)
    reply = client.generate(table=arpa.replace("\n", "\r\n"), seed=1, trace=True)
    assert reply.text == run_loop(model, seed=1).text
    assert "The" in client.distribution(client.tokenize(table=arpa), table=arpa)


def test_k_is_added_to_each_count(client):
    arpa = client.train("a b", tokenizer="whitespace", smoothing="add-k", k=0.5)
    assert client.score("a", table=arpa, eos=False).logprob == pytest.approx(math.log(1.5 / 3))
    with pytest.raises(BadRequestError, match="k goes with"):
        client.train("a b", k=0.5)


def test_unsmoothed_bigrams_stay_a_table(client):
    table = client.train(TEXT, order=2, smoothing="none")
    assert isinstance(table, Table)
    assert table == client.train(TEXT)


def test_broken_arpa_text_is_a_finding_with_its_line(client):
    arpa = client.train(TEXT, order=3)
    [fault] = client.validate(arpa[: len(arpa) // 2]).errors
    assert (fault.code, fault.message[:5]) == ("bad_arpa", "Line ")
    with pytest.raises(BadRequestError, match="the limit is 200") as caught:
        client.generate(table=arpa.replace("cat", "c" * 201))
    assert caught.value.param == "table"


def test_a_model_too_large_to_send_back_is_refused(client):
    with pytest.raises(BadRequestError, match="too large to send back"):
        client.train(made_up_text(60_000), tokenizer="whitespace", order=5)
