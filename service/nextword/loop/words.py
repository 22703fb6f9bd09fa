"""Surprisal by word. Models cut a text into different tokens, but they all see the same words.

A word is a stretch between white space, and its log-probability is the sum of its tokens'. A
token that lies between two words, such as a line end or `</s>`, counts toward the second.
"""

import math
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import accumulate, pairwise
from typing import Annotated, NotRequired, TypedDict

import numpy as np

from nextword.loop.distribution import Distribution, Floats, Logits, LogProb, log
from nextword.loop.model import Model
from nextword.loop.tokenizer import Encoding, Tokenizer

WORD = re.compile(r"\S+")


class Word(TypedDict):
    word: str
    start: Annotated[int, "In characters (code points) of the text as sent."]
    end: int
    logprob: LogProb
    unknown: Annotated[bool, "Some of it is outside the vocabulary, and was scored as `<unk>`."]
    logprob_corrected: NotRequired[LogProb]


def score_words(
    model: Model, prompt: Encoding, texts: Sequence[Encoding], sent: Sequence[str]
) -> tuple[list[Floats], list[list[Word]]]:
    """Each text's log-probabilities by token and by word, from one pass of the model."""
    if model.tokenizer.is_subword:
        return _score_subwords(model, prompt, texts, sent)
    logprobs = model.logprobs(prompt, texts)
    each_text = zip(texts, sent, logprobs, strict=True)
    return logprobs, [_group(model, *each)[0] for each in each_text]


def _group(
    model: Model, text: Encoding, sent: str, logprobs: Floats
) -> tuple[list[Word], list[int]]:
    """A text's words, and where their tokens are cut: word n has those from cut n to cut n + 1."""
    pieces, sent_words, ends = model.tokenizer.pieces(text), sent.split(), _word_ends(sent)
    starts = accumulate(map(len, pieces), initial=0)
    # A token is in the word that has its last character, white space aside.
    places = [at + (len(piece.rstrip()) or 1) for at, piece in zip(starts, pieces, strict=False)]
    read = "".join(pieces)
    ends_as_read = ends if read == sent else _ends_as_read(model.tokenizer, read, sent_words)
    cuts = [0, *map(partial(bisect_right, places), ends_as_read)]
    listed, is_unknown = logprobs.tolist(), (text.ids == model.tokenizer.unk_id).tolist()
    words: list[Word] = [
        {
            "word": word,
            "start": end - len(word),
            "end": end,
            "logprob": sum(listed[first:last], 0.0),
            "unknown": True in is_unknown[first:last],
        }
        for word, end, (first, last) in zip(sent_words, ends, pairwise(cuts), strict=True)
    ]
    return words, cuts


def _word_ends(text: str) -> list[int]:
    return list(map(re.Match.end, WORD.finditer(text)))


def _ends_as_read(tokenizer: Tokenizer, read: str, words: list[str]) -> list[int]:
    """Where each word ends in the text as it was read, with any space added or accent joined."""
    if len(ends := _word_ends(read)) == len(words):
        return ends
    # The tokenizer has dropped a whole word, or a gap. Count what is left of each word.
    alone = ("".join(tokenizer.pieces(tokenizer.encode(word, sys.maxsize))) for word in words)
    ends = [0, *(at for at, character in enumerate(read, 1) if not character.isspace())]
    counts = accumulate(len("".join(word.split())) for word in alone)
    return [ends[min(count, len(ends) - 1)] for count in counts]


def _score_subwords(
    model: Model, prompt: Encoding, texts: Sequence[Encoding], sent: Sequence[str]
) -> tuple[list[Floats], list[list[Word]]]:
    """With the correction in Pimentel and Meister's "How to Compute the Probability of a Word".

    The token " cat" is also how " catalog" may begin. Only the space of the next token says that
    the word is over, so the chance of a space moves from each word to the word before it:

        P(cat) = P(" cat") * P(a space after it) / P(a space before it)
    """
    # A stop token after each text makes the model say what may follow the last word.
    tokenizer, stop = model.tokenizer, min(model.stop_ids)
    closed = [
        text
        if model.stop_ids.intersection(text.ids[-1:].tolist())
        else text._replace(ids=np.append(text.ids, stop))
        for text in texts
    ]
    is_separator, measure = _separators(model)
    all_steps = model.measure_steps(prompt, closed, measure)
    all_logprobs, all_words = [], []
    for text, whole, typed, steps in zip(texts, closed, sent, all_steps, strict=True):
        logprobs, of_kind = np.array(steps).T
        logprobs = logprobs[: len(text.ids)]
        words, cuts = _group(model, text, typed, logprobs)
        moves = is_separator[whole.ids]  # where a chance moves to the word before
        cuts[0] = int(whole.ids[0] == tokenizer.bos_id)  # a file's start token is given
        moves[cuts[0]] |= not prompt.text  # it is given, too, that no space comes before a text
        moved = [*np.where(moves, of_kind, 0.0).tolist(), 0.0]
        if words and cuts[-1] and tokenizer.tokens[text.ids[cuts[-1] - 1]][-1].isspace():
            moved[cuts[-1]] = 0.0  # a token such as ".\n" has ended the last word already
        for word, (first, last) in zip(words, pairwise(cuts), strict=True):
            is_possible = word["logprob"] > -math.inf and first < last
            change = moved[last] - moved[first] if is_possible else 0.0
            word["logprob_corrected"] = word["logprob"] + change
        all_logprobs.append(logprobs)
        all_words.append(words)
    return all_logprobs, all_words


Measure = Callable[[Distribution | None, int], tuple[float, float]]


def _separators(model: Model) -> tuple[np.ndarray, Measure]:
    """Which tokens end the word before them, and a function for the model to call at each step.

    The function gives the log-probability of the token, and that of any token of its kind. As in
    the paper, one kind is the tokens that start with a space, with the stop tokens. Those that
    start with a line end or a tab are a second kind. Any other token is set against all that have
    no space in front.
    """
    first_bytes = model.tokenizer.first_bytes
    has_space = first_bytes == ord(" ")
    is_space_or_stop = has_space.copy()
    is_space_or_stop[list(model.stop_ids)] = True
    is_line_end = (first_bytes >= ord("\t")) & (first_bytes <= ord("\r"))
    kinds = np.array([is_space_or_stop, is_line_end, ~has_space], np.float32)

    @lru_cache(maxsize=1)  # texts that open alike ask about the same step in turn
    def softmax(dist: Logits) -> tuple[np.ndarray, float, float]:
        """As `Logits.log_total`, but it keeps the weights. Computing them twice costs 7% more."""
        largest = dist.values.max()
        weights = np.exp(dist.values - largest)
        total = float(weights.sum(dtype=np.float64))
        return weights, total, float(largest) + math.log(total)

    def measure(dist: Distribution | None, token: int) -> tuple[float, float]:
        if not isinstance(dist, Logits):
            return 0.0, 0.0  # the start token is given
        weights, total, log_total = softmax(dist)
        logprob = dist.values.item(token) - log_total
        chance = float(weights @ kinds[kinds[:, token].argmax()]) / total
        return logprob, max(log(chance), logprob)  # a tiny chance may round to zero

    return is_space_or_stop | is_line_end, measure
