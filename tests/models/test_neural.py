"""The neural model: its gradients, its training, its file, and the bundled `animals`."""

import math

import numpy as np
import orjson
import pytest
import safetensors.numpy
from hypothesis import given
from hypothesis import strategies as st

from nextword.errors import NextwordError
from nextword.models.corpus import read_corpus
from nextword.models.formats import load_model, save_model
from nextword.models.neural import training
from nextword.models.neural.network import Network, examples_of
from nextword.models.neural.training import AdamW, Options, gradients, train_network
from nextword.models.specs import BUNDLED
from nextword.models.vocabulary import END_ID, START_ID, UNKNOWN_ID
from tests.corpora import made_up_text, train_table
from tests.helpers import ROOT, distribution_after, logprobs_of, run_loop

ANIMALS = (BUNDLED / "animals.txt").read_text()
FIXTURE = ROOT / "tests/models/files/neural-v2.safetensors"
SMALL = Options(order=3, dim=4, hidden=8, epochs=2)


@pytest.fixture(scope="module")
def animals():
    return load_model(BUNDLED / "animals.safetensors")


def random_network():
    rng = np.random.default_rng(0)
    return Network(*(rng.normal(size=shape) for shape in [(6, 2), (6, 4), 4, (6, 4), 6]))


@pytest.mark.parametrize("dropout", [0, 0.3])
def test_each_gradient_is_the_slope_of_the_loss(dropout):
    network = random_network()
    examples = np.array([[1, 1, 1, 3], [1, 1, 3, 3], [1, 3, 3, 5], [3, 4, 5, 2]])

    def backward():
        return gradients(network, dropout, examples, np.random.default_rng(1))

    for array, gradient in zip(network, backward()[1], strict=True):
        for at in np.ndindex(array.shape):
            array[at] += 1e-5
            above, _ = backward()
            array[at] -= 2e-5
            below, _ = backward()
            array[at] += 1e-5
            assert gradient[at] == pytest.approx((above - below) / 2e-5, abs=1e-7)


def test_training_lowers_the_loss_that_scoring_reports():
    network, examples = random_network(), np.array([[1, 1, 3, 4], [3, 4, 5, 2]])
    loss, _ = gradients(network, 0, examples, np.random.default_rng(0))
    assert loss == pytest.approx(-network.logprobs(examples).sum())


def test_adamw_follows_its_published_rule():
    network, rng = random_network(), np.random.default_rng(2)
    expected, mean, square = network.embeddings.copy(), 0, 0
    optimizer = AdamW(network, last_step=4, weight_decay=0.5)
    for step in range(1, 5):
        parts = tuple(Network(*(rng.normal(size=a.shape) for a in network)) for _ in range(2))
        gradient = parts[0].embeddings + parts[1].embeddings
        mean, square = 0.9 * mean + 0.1 * gradient, 0.99 * square + 0.01 * gradient**2
        direction = mean / (1 - 0.9**step) / np.sqrt(square / (1 - 0.99**step))
        expected -= 0.01 * (5 - step) / 4 * (direction + 0.5 * expected)
        optimizer.step(parts)
    np.testing.assert_allclose(network.embeddings, expected, atol=1e-5)


def test_no_context_reaches_into_the_sentence_before():
    examples = examples_of(np.array([3, 4, 5, END_ID, 6, START_ID, 7, 8]), 2)
    rows = ["".join(map(str, row)) for row in examples]
    assert rows == ["113", "134", "345", "452", "116", "161", "117", "178"]


@pytest.mark.parametrize("threshold", [0, math.inf], ids=["two threads", "one thread"])
def test_a_seed_gives_the_same_network(monkeypatch, threshold):
    monkeypatch.setattr(training, "WORTH_TWO_THREADS", threshold)
    corpus = read_corpus([ANIMALS[:2000]])
    first, again, other = (train_network(corpus, SMALL._replace(seed=s)) for s in (0, 0, 1))
    assert all(map(np.array_equal, first.network, again.network))
    assert not np.array_equal(first.network.embeddings, other.network.embeddings)


def test_the_best_epoch_is_kept_and_not_the_last():
    epochs, options = [], Options(dim=16, hidden=32, epochs=8)
    best = train_network(read_corpus([made_up_text(400)], "whitespace"), options, epochs.append)
    assert best.held_out_loss == min(epoch.held_out_loss for epoch in epochs)
    assert best.number < 8
    assert epochs[-1].training_loss < best.training_loss
    assert not np.array_equal(best.network.embeddings, epochs[-1].network.embeddings)


def test_an_unknown_word_gets_a_chance_from_the_words_seen_once():
    corpus = read_corpus(["".join(f"hello name{n}\n" for n in range(100))])
    network = train_network(corpus, SMALL).network
    examples = np.array([[START_ID, corpus.vocabulary.ids["hello"], UNKNOWN_ID]])
    assert 0.3 < math.exp(network.logprobs(examples)[0]) < 0.7


def test_one_word_is_enough_to_train_on():
    assert math.isfinite(train_network(read_corpus(["a"]), SMALL).held_out_loss)


def test_animals_has_like_vectors_for_like_words(animals):
    assert animals.word_vectors.vectors.shape == (33 + 3, 8)
    for word, fellow in [("cat", "dog"), ("park", "garden")]:
        (nearest, cosine), (_, next_cosine) = animals.word_vectors.similar(word, 2)
        assert nearest == fellow
        assert next_cosine < 0.95 < cosine


def test_animals_generalises_where_its_table_cannot(animals):
    def logprob(model, text):
        return logprobs_of(model, [*text.split(), "</s>"]).sum()

    assert "dog slept" not in ANIMALS
    assert logprob(train_table([ANIMALS]), "the dog slept on the sofa") == -math.inf
    unseen = logprob(animals, "the dog slept on the sofa")
    assert unseen > logprob(animals, "the cat slept on the sofa") - math.log(3)
    assert unseen > logprob(animals, "the sofa slept on the dog") + math.log(500)


@given(st.integers(0, 2**32), st.sampled_from(["", "the", "a yak sat", "the cat ran\nthe"]))
def test_scoring_gives_what_generating_gave(animals, seed, prompt):
    run = run_loop(animals, prompt, seed=seed, ignore_eos=True, max_tokens=25, temperature=3)
    encoded = animals.tokenizer.encode(prompt, 99)
    [scored] = animals.logprobs(encoded, [animals.tokenizer.from_tokens(run.tokens)])
    np.testing.assert_allclose(scored, run.logprobs, atol=1e-12)


def test_a_long_text_with_repeated_contexts_scores_as_it_does_token_by_token(animals, monkeypatch):
    monkeypatch.setattr("nextword.models.neural.network.NUMBERS_AT_ONCE", 1)
    monkeypatch.setattr("nextword.models.neural.model.SCORING_BLOCK", 700)
    run = run_loop(animals, seed=0, ignore_eos=True, max_tokens=2000)
    np.testing.assert_allclose(logprobs_of(animals, run.tokens), run.logprobs, 0, atol=1e-12)


def test_markers_are_never_drawn_and_keep_their_share():
    model = load_model(FIXTURE)
    dist = distribution_after(model, "red")
    shares = dist.probabilities()
    assert shares[[UNKNOWN_ID, START_ID]].tolist() == [0, 0]
    assert dist.withheld() > math.exp(logprobs_of(model, ["red", "<unk>"])[1]) > 0.001
    assert math.exp(dist.entry(END_ID)[1]) == pytest.approx(shares[END_ID] * (1 - dist.withheld()))


def test_the_first_neural_file_still_opens_and_is_saved_unchanged(tmp_path):
    model = load_model(FIXTURE)
    assert (model.order, model.tokenizer.name) == (3, "words+lowercase")
    tokens = ["green", "tea", "is", "cold", ".", "</s>"]
    assert logprobs_of(model, tokens).sum() == pytest.approx(-13.014755309551258)
    assert run_loop(model, seed=0).text == "hot red"
    save_model(model, tmp_path / "again.safetensors")
    assert (tmp_path / "again.safetensors").read_bytes() == FIXTURE.read_bytes()


@pytest.mark.parametrize("ending", ["json", "csv", "arpa"])
def test_no_other_format_can_hold_it(animals, tmp_path, ending):
    with pytest.raises(NextwordError, match="safetensors"):
        save_model(animals, tmp_path / f"m.{ending}")
    assert not list(tmp_path.iterdir())


DAMAGE = {
    "cut": lambda array: array[:-1],
    "empty": lambda array: array[:0],
    "scalar": lambda array: np.array(array.flat[0]),
    "deeper": lambda array: array[None],
    "not a number": lambda array: np.full(array.shape, np.nan, np.float32),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", [*Network._fields, "counts"])
def test_a_damaged_array_is_refused(tmp_path, name, damage):
    tensors = safetensors.numpy.load_file(FIXTURE)
    tensors[name] = DAMAGE[damage](tensors[name])
    facts = orjson.dumps({"version": 2, "kind": "neural", "tokenizer": "words"}).decode()
    safetensors.numpy.save_file(tensors, tmp_path / "m.safetensors", {"nextword": facts})
    with pytest.raises(NextwordError, match="damaged"):
        load_model(tmp_path / "m.safetensors")
