"""Our own model file: arrays in a safetensors container. docs/model-files.md has the layout."""

from typing import Any

import numpy as np
import orjson
import safetensors
import safetensors.numpy

from nextword.errors import NextwordError
from nextword.loop.distribution import Ints
from nextword.models.neural.model import MAX_DIM, MAX_ORDER, NeuralModel
from nextword.models.neural.network import Network
from nextword.models.ngram.level import Level, pack, shorter_contexts, starts_from, suffixes
from nextword.models.ngram.model import MAX_BACKOFF, MAX_LOADED_ORDER, NgramModel
from nextword.models.table.model import Table, format_table, parse_table
from nextword.models.table.validation import check_token_lengths
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.vocabulary import MARKERS, Vocabulary

VERSION = 2  # the one that is written; every earlier one is read too
Tensors = dict[str, np.ndarray]


def format_safetensors(model: Table | NgramModel | NeuralModel) -> bytes:
    facts: dict[str, object] = {"version": VERSION}
    if isinstance(model, Table):
        facts["kind"] = "table"
        tensors = {"table": np.frombuffer(format_table(model), np.uint8)}
    elif isinstance(model, NeuralModel):
        facts |= {"kind": "neural", "tokenizer": model.tokenizer.name}
        tensors = _neural_tensors(model)
    else:
        facts |= {"kind": "ngram", "order": model.order}
        facts |= {"tokenizer": model.tokenizer.name, "smoothing": model.smoothing}
        tensors = _ngram_tensors(model)
    return safetensors.numpy.save(tensors, {"nextword": orjson.dumps(facts).decode()})


def parse_safetensors(content: bytes) -> Table | NgramModel | NeuralModel:
    try:
        facts = _read_facts(content)
        tensors = safetensors.numpy.load(content)
        if facts["kind"] == "table":
            return parse_table(tensors["table"].tobytes().decode())
        if facts["kind"] == "neural":
            return _read_neural(tensors, facts)
        return _read_ngram(tensors, facts)
    except KeyError as error:
        problem = f"It is damaged: {error} is missing or unknown."
    except (ValueError, TypeError, AttributeError, safetensors.SafetensorError) as error:
        problem = f"It is damaged: {error}."
    raise _file_error(problem)


def _read_facts(content: bytes) -> dict[str, Any]:
    """The container starts with the length of a JSON header, in eight bytes, and that header."""
    if len(content) > 8 and content[8:9] != b"{":
        raise _file_error("It is not a safetensors file.")
    header_end = 8 + int.from_bytes(content[:8], "little")
    if len(content) < header_end:
        raise _file_error(f"It is cut off at byte {len(content):,}, inside its header.")
    header = orjson.loads(content[8:header_end])
    metadata = header.pop("__metadata__", None) or {}
    if "nextword" not in metadata:
        raise _file_error("It is a safetensors file, but not a nextword model.")
    facts: dict[str, Any] = orjson.loads(metadata["nextword"])
    if facts["version"] not in range(1, VERSION + 1):
        raise _file_error(f"It has format version {facts['version']}. Upgrade nextword to read it.")
    for end, name in sorted((entry["data_offsets"][-1], name) for name, entry in header.items()):
        if len(content) < header_end + end:
            raise _file_error(f"It is cut off at byte {len(content):,}, inside the array {name!r}.")
    return facts


def _vocabulary_tensor(vocabulary: Vocabulary) -> Tensors:
    return {"vocabulary": np.frombuffer(orjson.dumps(vocabulary.tokens), np.uint8)}


def _read_vocabulary(tensors: Tensors) -> Vocabulary:
    tokens = orjson.loads(tensors["vocabulary"].tobytes())
    vocabulary = Vocabulary(tokens)
    are_words = set(map(type, tokens)) == {str} and "" not in vocabulary.ids
    _require(are_words and vocabulary.tokens == tokens, "vocabulary")
    return vocabulary


def _neural_tensors(model: NeuralModel) -> Tensors:
    weights = {name: array.astype(np.float32) for name, array in model.network._asdict().items()}
    counts = {"counts": _narrow(model.word_vectors.counts)}
    return _vocabulary_tensor(model.vocab) | counts | weights


def _read_neural(tensors: Tensors, facts: dict[str, Any]) -> NeuralModel:
    vocabulary, counts = _read_vocabulary(tensors), tensors["counts"]
    check_token_lengths(vocabulary.tokens)
    size, network = len(vocabulary), Network(*(tensors[name] for name in Network._fields))
    _require(size > len(MARKERS), "vocabulary")
    _require(_is_narrow(counts) and len(counts) == size, "counts")
    (_, dim), hidden = network.embeddings.shape, network.hidden_bias.size
    _require(1 <= dim <= MAX_DIM, "embeddings")
    _require(1 <= network.context_size < MAX_ORDER and hidden > 0, "hidden_weights")
    shapes = (size, dim), (network.context_size * dim, hidden), (hidden,), (size, hidden), (size,)
    for name, array, shape in zip(Network._fields, network, shapes, strict=True):
        _require(array.dtype == np.float32 and array.shape == shape, name)
        _require(bool(np.isfinite(array).all()), name)
    return NeuralModel(vocabulary, network, TOKENIZERS[facts["tokenizer"]], counts.astype(np.int64))


def _ngram_tensors(model: NgramModel) -> Tensors:
    tensors = _vocabulary_tensor(model.vocab)
    for order, level in enumerate(model.levels, 1):
        tensors[f"{order}.logprobs"] = level.logprobs
        if order < model.order:
            tensors[f"{order}.backoffs"] = level.backoffs
        if order > 1:
            # The last word of "a b c" is stored as its slot: its index among the words that follow
            # "b". That is a smaller number than its id, and takes half the bytes.
            first, _ = _shorter_rows(model.levels[order - 2], order)
            counts = np.diff(level.starts)
            tensors[f"{order}.counts"] = _narrow(counts)
            tensors[f"{order}.slots"] = _narrow(suffixes(level.keys) - first.repeat(counts))
    return tensors


def _read_ngram(tensors: Tensors, facts: dict[str, Any]) -> NgramModel:
    vocabulary = _read_vocabulary(tensors)
    top = facts["order"]
    _require(1 <= top <= MAX_LOADED_ORDER, "order")

    levels: list[Level] = []
    keys, starts = np.arange(len(vocabulary)), np.array([0, len(vocabulary)])
    for order in range(1, top + 1):
        if order > 1:
            keys, starts = _read_keys(tensors, levels[-1], order)
        logprobs = _read_logs(tensors, f"{order}.logprobs", len(keys), 0.0)
        backoffs = np.zeros(0, np.float32)
        if order < top:
            backoffs = _read_logs(tensors, f"{order}.backoffs", len(keys), MAX_BACKOFF)
        levels.append(Level(keys, starts, logprobs, backoffs))
    return NgramModel(vocabulary, levels, TOKENIZERS[facts["tokenizer"]], str(facts["smoothing"]))


def _read_keys(tensors: Tensors, below: Level, order: int) -> tuple[Ints, Ints]:
    counts, slots = tensors[f"{order}.counts"], tensors[f"{order}.slots"]
    _require(_is_narrow(counts) and len(counts) == len(below.keys), f"{order}.counts")
    starts = starts_from(counts)
    _require(_is_narrow(slots) and len(slots) == starts[-1], f"{order}.slots")

    first, length = _shorter_rows(below, order)
    keys = pack(np.arange(len(counts)), first).repeat(counts)
    keys += slots
    # A context's slots are sorted, so they are all in range if its last one is.
    filled = counts > 0
    fits = (slots[starts[1:][filled] - 1] < length[filled]).all()
    _require(bool(fits and (keys[1:] > keys[:-1]).all()), f"{order}.slots")
    return keys, starts


def _shorter_rows(below: Level, order: int) -> tuple[Ints, Ints]:
    """For each context "a b": where the n-grams that follow "b" start, and how many there are."""
    shorter = shorter_contexts(below, order)
    return below.starts[shorter], np.diff(below.starts)[shorter]


def _read_logs(tensors: Tensors, name: str, size: int, largest: float) -> np.ndarray:
    logs = tensors[name]
    _require(logs.dtype == np.float32 and logs.shape == (size,), name)
    _require(bool((logs <= largest).all()), name)
    return logs


def _narrow(numbers: Ints) -> np.ndarray:
    """In the smallest unsigned type that holds them."""
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _is_narrow(numbers: np.ndarray) -> bool:
    return numbers.ndim == 1 and numbers.dtype in (np.uint8, np.uint16, np.uint32)


def _require(holds: bool, name: str) -> None:
    if not holds:
        raise ValueError(f"{name!r} does not fit the rest of the model")


def _file_error(message: str) -> NextwordError:
    return NextwordError(message, code="bad_model_file")
