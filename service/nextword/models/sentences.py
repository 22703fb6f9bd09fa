"""Models that read a sentence at a time: `<s>` opens each one, and `</s>` closes it.

Tables, n-gram models and the neural model are of this kind. What they share is here, so that the
loop needs to know nothing of the markers.
"""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from operator import itemgetter

import numpy as np

from nextword.cache import Cache
from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Distribution, Floats, Ints
from nextword.loop.model import NO_PROMPT, Context, Encoding, Model
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.tokenizers.word_level import WordLevelTokenizer
from nextword.models.vocabulary import END, END_ID, START, START_ID, UNKNOWN, UNKNOWN_ID, Vocabulary

Window = tuple[int, ...]
PADDING = -1  # stands before the first token, so that a context is never shorter than a window
BEFORE_A_SENTENCE = frozenset([PADDING, START_ID, END_ID])


class SentenceModel(Model):
    stop_ids = frozenset([END_ID])
    restarts_after_stop = True
    tokenizer: WordLevelTokenizer

    def __init__(self, vocabulary: Vocabulary, splitter: SentenceTokenizer, order: int) -> None:
        self.vocabulary = vocabulary
        self.tokenizer = WordLevelTokenizer(vocabulary, splitter)
        self.order = order  # the model looks at the last `order - 1` tokens
        self.last_ids = itemgetter(*range(1 - order, 0)) if order > 1 else lambda context: ()
        self.known: Cache[object, Distribution] = Cache(megabytes=32)

    @abstractmethod
    def distribution(self, window: Window) -> Distribution | None:
        """What may follow the last ids of a sentence, or None if nothing can."""

    @abstractmethod
    def score_ids(self, ids: Ints) -> Floats:
        """Each token's log-probability after those before it.

        A sentence starts at the first token, after each `</s>`, and at each `<s>`, which is
        given and not predicted, so it scores 0.
        """

    def look_up(self, context: "SentenceContext") -> Distribution | None:
        """`distribution` after a context. No sentence sees the one before it."""
        window = tuple(context[len(context) - self.order + 1 :])
        if not BEFORE_A_SENTENCE.isdisjoint(window):
            last = max(at for at, token in enumerate(window) if token in BEFORE_A_SENTENCE)
            window = (START_ID,) * (window[last] != PADDING) + window[last + 1 :]
        dist = self.distribution(window)
        if dist is not None:
            self.known.keep(self.last_ids(context), dist, dist.nbytes)
        return dist

    def context(self, prompt: Encoding) -> "SentenceContext":
        last = prompt.tokens[-self.order :]
        ids = prompt.ids[-self.order :].tolist() if last else []
        return SentenceContext(self, [START_ID, *ids], [START, *last])

    def teacher_force(
        self, prompt: Encoding, ids: Ints
    ) -> Iterator[tuple[Distribution | None, float]]:
        context = self.context(prompt)
        for token, logprob in zip(
            ids.tolist(), self.logprobs(prompt, [ids])[0].tolist(), strict=True
        ):
            yield self.known.get(self.last_ids(context)) or self.look_up(context), logprob
            context.append(token)

    def logprobs(self, prompt: Encoding, texts: Sequence[Ints]) -> list[Floats]:
        if len(texts) == 1 and not prompt.tokens:
            return [self.score_ids(texts[0])]
        # All the texts are scored as one, with the end of the prompt in front of each.
        lead = np.append(START_ID, prompt.ids[-self.order :])
        joined = np.concatenate([NO_PROMPT.ids, *(part for ids in texts for part in (lead, ids))])
        scored, each, end = self.score_ids(joined), [], 0
        for ids in texts:
            end += len(lead) + len(ids)
            each.append(scored[end - len(ids) : end])
        return each

    def dropped_bits(self, text: Encoding) -> float:
        return self.tokenizer.dropped_bits(text)

    def check_prompt(self, prompt: Encoding) -> None:
        if prompt.tokens:
            self.context(prompt).distribution()

    def show_context(self, prompt: Encoding) -> list[str]:
        context = [START]
        for token_id, token in zip(prompt.ids.tolist(), prompt.tokens, strict=True):
            if token == END:
                context += [END, START]
            elif token != START or context[-1] != START:
                context.append(
                    token if token_id == UNKNOWN_ID else self.vocabulary.tokens[token_id]
                )
        return context

    def read_context(self, tokens: list[str]) -> Context:
        if not tokens:
            raise NextwordError(f'context is empty. A text starts as ["{START}"].')
        if tokens[-1] == END:
            message = f"Nothing follows {END}: the sentence is over. Start a new context with <s>."
            raise NextwordError(message, code="no_row")
        last = tokens[-self.order :]
        return SentenceContext(self, self.vocabulary.encode(last).tolist(), last)

    def explain_zero(self, prompt: Encoding, text: Encoding, step: int) -> tuple[list[str], str]:
        ending = Encoding("", prompt.ids[-self.order :], prompt.tokens[-self.order :])
        before = [*self.show_context(ending), *text.tokens[max(step - self.order, 0) : step]]
        context: list[str] = []
        for earlier in before[::-1][: self.order - 1]:
            context.insert(0, START if earlier == END else earlier)
            if context[0] == START:
                break
        token, after = text.tokens[step], quote(" ".join(context))
        for word in [token, *context]:
            if word not in self.vocabulary.ids:
                message = f"The model does not know {quote(word)}."
                if (closest := self.vocabulary.closest(word)) != word:
                    message += f" Scoring is case-sensitive: try {quote(closest)}."
                return context, message
        if token == END:
            return context, f"The model never stops after {after}."
        return context, f"The model never follows {after} with {quote(token)}."


class SentenceContext(list[int]):
    """The ids so far. Appending is the list's own, and the model looks at the last few."""

    __slots__ = ("_known", "_last_ids", "_model", "_typed")

    def __init__(self, model: SentenceModel, ids: list[int], typed: list[str]) -> None:
        self += [PADDING] * model.order + ids
        self._model, self._known, self._last_ids = model, model.known, model.last_ids
        self._typed = typed

    def distribution(self) -> Distribution:
        dist = self._known.get(self._last_ids(self)) or self._model.look_up(self)
        if dist is None:
            raise NextwordError(self._explain_dead_end(), code="no_row", param="prompt")
        return dist

    def _explain_dead_end(self) -> str:
        order, by_id = self._model.order, self._model.vocabulary.tokens
        ids = self[order:]
        typed = self._typed + [by_id[each] for each in ids[len(self._typed) :]]
        seen = list(zip(ids, typed, strict=True))[len(ids) - min(order - 1, len(ids)) :]
        for token_id, word in reversed(seen):
            if token_id == UNKNOWN_ID and word != UNKNOWN:
                return f"The model does not know {quote(word)}. End the prompt with words it knows."
        words = " ".join(START if each == END_ID else by_id[each] for each, _ in seen)
        return f"The model has seen nothing follow {quote(words)}. Try another prompt."
