"""Models that read a sentence at a time: `<s>` opens each one, and `</s>` closes it.

Tables, n-gram models, the neural model and a user's `predict` are of this kind. What they share
is here, so that the loop needs to know nothing of the markers.
"""

import sys
from abc import abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from nextword.cache import Cache
from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Distribution, Floats, Ints
from nextword.loop.model import Facts, Model
from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.word_level import WordLevelTokenizer
from nextword.models.vocabulary import (
    END,
    END_ID,
    MARKERS,
    START,
    START_ID,
    UNKNOWN_ID,
    Vocabulary,
)

Window = tuple[int, ...]  # the last few ids of a sentence

MAX_SHOWN_CONTEXT = 40


class SentenceModel(Model):
    stop_ids = frozenset([END_ID])
    restarts_after_stop = True
    tokenizer: WordLevelTokenizer
    order = sys.maxsize  # the model looks at the last `order - 1` tokens of a sentence

    def __init__(self, vocab: Vocabulary, splitter: SentenceTokenizer) -> None:
        self.vocab = vocab
        self.tokenizer = WordLevelTokenizer(vocab, splitter)

    def facts(self) -> Facts:
        return super().facts() | {"vocabulary_size": len(self.vocab) - len(MARKERS)}

    def show_context(self, prompt: Encoding) -> list[str]:
        context = [START]
        for token_id, token in zip(prompt.ids.tolist(), prompt.tokens, strict=True):
            if token == END:
                context += [END, START]
            elif token != START or context[-1] != START:
                context.append(token if token_id == UNKNOWN_ID else self.vocab.tokens[token_id])
        return context

    def explain_zero(self, prompt: Encoding, text: Encoding, step: int) -> tuple[list[str], str]:
        size = min(self.order, MAX_SHOWN_CONTEXT)
        ending = Encoding("", prompt.ids[-size:], prompt.tokens[-size:])
        before = [*self.show_context(ending), *text.tokens[max(step - size, 0) : step]]
        context = last_sentence(before[max(len(before) - size + 1, 0) :])
        token, after = text.tokens[step], quote(" ".join(context))
        for word in [token, *context]:
            if word not in self.vocab.ids:
                message = f"The model does not know {quote(word)}."
                if (closest := self.vocab.closest(word)) != word:
                    message += f" Scoring is case-sensitive: try {quote(closest)}."
                return context, message
        if token == END:
            return context, f"The model never stops after {after}."
        return context, f"The model never follows {after} with {quote(token)}."


def last_sentence(tokens: list[str]) -> list[str]:
    """No sentence sees the one before it: `a </s> b` gives `<s> b`."""
    for at in reversed(range(len(tokens))):
        if tokens[at] in (START, END):
            return [START, *tokens[at + 1 :]]
    return tokens


def check_context(tokens: list[str]) -> None:
    """For a context that a caller has written out."""
    if not tokens:
        raise NextwordError(f'context is empty. A text starts as ["{START}"].')
    if tokens[-1] == END:
        message = f"Nothing follows {END}: the sentence is over. Start a new context with <s>."
        raise NextwordError(message, code="no_row")


class WindowModel(SentenceModel):
    """Looks at only the last few tokens, so its distributions can be cached by those."""

    cache_megabytes = 32

    def __init__(self, vocab: Vocabulary, splitter: SentenceTokenizer, order: int) -> None:
        super().__init__(vocab, splitter)
        self.order = order
        self._window = slice(1 - order, None) if order > 1 else slice(0)
        self._cache: Cache[Window, Distribution] = Cache(self.cache_megabytes)

    @abstractmethod
    def predict(self, window: Window) -> Distribution | None:
        """What may follow the last ids of a sentence, or None if nothing can."""

    @abstractmethod
    def score_ids(self, ids: Ints) -> Floats:
        """Each token's log-probability after those before it, for a whole text at once.

        A sentence starts at the first token, after each `</s>`, and at each `<s>`, which is
        given and not predicted, so it scores 0.
        """

    def context(self, prompt: Encoding) -> list[int]:
        return [START_ID, *prompt.ids[-self.order :].tolist()]

    def distribution(self, context: list[int]) -> Distribution:
        dist = self._cache.get(tuple(context[self._window])) or self._look_up(context)
        if dist is None:
            raise self._dead_end([self.vocab.tokens[each] for each in context[self._window]])
        return dist

    def _look_up(self, context: list[int]) -> Distribution | None:
        window = tuple(context[self._window])
        dist = self._cache.get(window)
        if dist is None:
            words = last_sentence([self.vocab.tokens[each] for each in window])
            if dist := self.predict(tuple([self.vocab.ids[word] for word in words])):
                self._cache.put(window, dist, dist.nbytes)
        return dist

    def check_prompt(self, prompt: Encoding) -> None:
        if prompt.tokens and self._look_up(self.context(prompt)) is None:
            last = zip(
                prompt.ids[-self.order :].tolist(), prompt.tokens[-self.order :], strict=True
            )
            words = [word if at == UNKNOWN_ID else self.vocab.tokens[at] for at, word in last]
            raise self._dead_end([START, *words][self._window])

    def read_context(self, tokens: list[str]) -> list[int]:
        check_context(tokens)
        context: list[int] = self.vocab.encode(tokens[-self.order :]).tolist()
        if self._look_up(context) is None:
            raise self._dead_end(tokens[self._window])
        return context

    def _dead_end(self, words: list[str]) -> NextwordError:
        if unknown := [word for word in words if word not in self.vocab.ids]:
            problem = f"does not know {quote(unknown[-1])}. End the prompt with words it knows."
        else:
            seen = " ".join(START if word == END else word for word in words)
            problem = f"has seen nothing follow {quote(seen)}. Try another prompt."
        return NextwordError(f"The model {problem}", code="no_row", param="prompt")

    def teacher_force(
        self, prompt: Encoding, text: Encoding
    ) -> Iterator[tuple[Distribution | None, float]]:
        context, (logprobs,) = self.context(prompt), self.logprobs(prompt, [text])
        for token, logprob in zip(text.ids.tolist(), logprobs.tolist(), strict=True):
            yield self._look_up(context), logprob
            context.append(token)

    def logprobs(self, prompt: Encoding, texts: Sequence[Encoding]) -> list[Floats]:
        if len(texts) == 1 and not prompt.tokens:
            return [self.score_ids(texts[0].ids)]
        # All the texts are scored as one, with the end of the prompt in front of each.
        lead = np.array(self.context(prompt))
        parts = (part for text in texts for part in (lead, text.ids))
        scored, each, end = self.score_ids(np.concatenate([NO_PROMPT.ids, *parts])), [], 0
        for text in texts:
            end += len(lead) + len(text.ids)
            each.append(scored[end - len(text.ids) : end])
        return each

    def facts(self) -> Facts:
        return super().facts() | {"order": self.order}
