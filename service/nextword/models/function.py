"""A model of your own: any function from the words so far to a dict of probabilities.

vocabulary = ["tea", "is", "hot", "</s>"]

def predict(context):                # ["<s>", "tea"]
    return {"is": 0.9, "</s>": 0.1}
"""

import math
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from nextword.errors import NextwordError, did_you_mean, quote
from nextword.loop.distribution import Distribution, Floats, ListedDistribution, log
from nextword.loop.tokenizer import Encoding
from nextword.models.sentences import SentenceModel, check_context, last_sentence
from nextword.models.table.validation import MAX_TOKEN_LENGTH, SUM_TOLERANCE, row_faults
from nextword.models.tokenizers import TOKENIZERS
from nextword.models.user_code import MAX_RUNNING, call, model_error, show_call
from nextword.models.vocabulary import END, END_ID, START, START_ID, UNKNOWN, Vocabulary

Predict = Callable[[list[str]], Mapping[str, float]]


class Context(list[int]):
    """A run's ids, and its last sentence in words. A word outside the vocabulary stays as typed."""

    def __init__(self, vocab: Vocabulary, words: list[str]) -> None:
        super().__init__(vocab.encode(words).tolist())
        self._tokens, self.words = vocab.tokens, words

    def append(self, token: int, typed: str | None = None) -> None:
        if token in (START_ID, END_ID):
            self[:], self.words = [START_ID], [START]
        else:
            super().append(token)
            self.words.append(typed or self._tokens[token])


class FunctionModel(SentenceModel):
    """`<unk>` in a dict is the chance of any word outside the vocabulary. It is never drawn."""

    runs_in_thread = True
    max_running = MAX_RUNNING

    def __init__(
        self, predict: Predict, vocabulary: Iterable[str], tokenizer: str = "words"
    ) -> None:
        if not callable(predict):
            raise model_error("predict must be a function, such as def predict(context): ...")
        if not TOKENIZERS.knows(tokenizer):
            message = f"With predict, tokenizer must be one of: {', '.join(TOKENIZERS)}."
            raise model_error(f"{message} A Hugging Face tokenizer goes with logits(ids).")
        self._words = _read_vocabulary(vocabulary)
        super().__init__(Vocabulary(self._words), TOKENIZERS[tokenizer])
        self._predict = predict
        self._allowed = {*self._words, UNKNOWN}

    @property
    def vocabulary(self) -> list[str]:
        return list(self._words)

    def __call__(self, context: Sequence[str]) -> dict[str, float]:
        return self._row(self.read_context(list(context)).words)

    def context(self, prompt: Encoding) -> Context:
        return Context(self.vocab, last_sentence(self.show_context(prompt)))

    def read_context(self, tokens: list[str]) -> Context:
        check_context(tokens)
        return Context(self.vocab, last_sentence([START, *tokens]))

    def distribution(self, context: list[int]) -> Distribution:
        assert isinstance(context, Context)
        dist = self._listed(self._row(context.words), context)
        if dist is None:
            message = (
                f"{show_call('predict', context.words)} gave only {UNKNOWN}, which is never drawn."
            )
            raise NextwordError(message, code="no_row", param="prompt")
        return dist

    def teacher_force(
        self, prompt: Encoding, text: Encoding
    ) -> Iterator[tuple[Distribution | None, float]]:
        for row, context, logprob in self._read(prompt, text):
            yield self._listed(row, context), logprob

    def logprobs(self, prompt: Encoding, texts: Sequence[Encoding]) -> list[Floats]:
        return [np.array([each for *_, each in self._read(prompt, text)]) for text in texts]

    def explain_zero(self, prompt: Encoding, text: Encoding, step: int) -> tuple[list[str], str]:
        context, message = super().explain_zero(prompt, text, step)
        token = text.tokens[step]
        if token not in self.vocab.ids and (word := self._word_with_piece.get(token)):
            message += (
                f" It knows {quote(word)}, which the tokenizer does not keep as it is. For words "
                'from text.split(), set tokenizer = "whitespace".'
            )
        return context, message

    @cached_property
    def _word_with_piece(self) -> dict[str, str]:
        split = self.tokenizer.splitter.split
        return {piece: word for word in self._words for piece in split(word)}

    def _read(
        self, prompt: Encoding, text: Encoding
    ) -> Iterator[tuple[dict[str, float], Context, float]]:
        context, is_impossible = self.context(prompt), False
        for token, typed in zip(text.ids.tolist(), text.tokens, strict=True):
            word, row = self.vocab.tokens[token], {}
            try:
                if word != START:
                    row = self._row(context.words)
            except NextwordError as error:
                # A function need not know what follows a sentence that it could never write.
                if not is_impossible or error.code != "model_error":
                    raise
            logprob = 0.0 if word == START else log(row.get(word, 0))
            yield row, context, logprob
            is_impossible = word not in (START, END) and (is_impossible or logprob == -math.inf)
            context.append(token, typed if word == UNKNOWN else word)

    def _listed(self, row: dict[str, float], context: Context) -> Distribution | None:
        withheld = row.pop(UNKNOWN, 0.0)
        if not any(row.values()):
            return None
        ids = list(map(self.vocab.ids.__getitem__, row))
        return ListedDistribution(ids, list(row.values()), tuple(context[-8:]), withheld)

    def _row(self, words: list[str]) -> dict[str, float]:
        """What `predict` gives, once it has passed the checks that a table's row must pass."""
        row = call(self._predict, list(words), "predict", words)
        with suppress(TypeError, ValueError, AttributeError, OverflowError):
            numbers = array("d", row.values())
            is_whole = round(abs(math.fsum(numbers) - 1), 12) <= SUM_TOLERANCE
            if is_whole and min(numbers) >= 0 and self._allowed.issuperset(row):
                return dict(zip(row, numbers, strict=True))
        code, problem = self._fault(row)
        raise model_error(f"{show_call('predict', words)} {problem}", code)

    def _fault(self, row: Any) -> tuple[str, str]:
        if not isinstance(row, Mapping):
            found = "None" if row is None else f"a {type(row).__name__}"
            return "bad_row", f'gave {found}. It must return a dict such as {{"{END}": 1}}.'
        for word in row:
            if word not in self._allowed and word != START:
                advice = did_you_mean(str(word), self._words) or " Add it."
                shown = (
                    quote(word) if isinstance(word, str) else f"a key of type {type(word).__name__}"
                )
                return "bad_token", f"gives {shown}, which is not in the vocabulary.{advice}"
        plain = {word: float(p) if isinstance(p, Real) else p for word, p in row.items()}
        finding = next(row_faults("", plain, {}))
        return finding["code"], finding["message"].removeprefix("Row '' ")


def _read_vocabulary(vocabulary: object) -> list[str]:
    if isinstance(vocabulary, str) or not isinstance(vocabulary, Iterable):
        raise model_error(f'vocabulary must be a list of words, such as ["tea", "{END}"].')
    words = list(vocabulary)
    for word in words:
        if not isinstance(word, str) or not 0 < len(word) <= MAX_TOKEN_LENGTH:
            wanted = f"Each word must be a string of 1 to {MAX_TOKEN_LENGTH} characters."
            raise model_error(f"vocabulary holds {repr(word)[:60]}. {wanted}")
    if END not in words:
        raise model_error(f'vocabulary lacks "{END}", which ends a sentence. Add it.')
    if isinstance(vocabulary, set | frozenset):
        words.sort()  # a set's order, and so the token ids, would change from run to run
    return [word for word in dict.fromkeys(words) if word != START]
