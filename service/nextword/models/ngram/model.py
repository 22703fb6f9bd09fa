"""An n-gram model: the chance of a word is how often it followed the last few words.

    P(cat | the) = count(the cat) / count(the)

Most contexts are rare, so training (training.py) holds back a share of each, its backoff weight,
for words that never followed it. One rule then gives every probability:

    P(word | context) = the listed probability, if "context word" is listed
                      = backoff(context) * P(word | context less its first word), if not

`BackoffDistribution.entry` is that rule for one word, and `_score_block` for a whole text at once.
"""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from nextword.cache import Cache
from nextword.loop.distribution import Floats, Ints
from nextword.loop.model import Facts
from nextword.models.ngram.distribution import BackoffDistribution, LevelCDFs, lay_out
from nextword.models.ngram.level import ABSENT, Level, pack, prefixes, suffixes
from nextword.models.sentences import Window, WindowModel
from nextword.models.tokenizers.base import SentenceTokenizer
from nextword.models.vocabulary import END_ID, START_ID, Vocabulary

MAX_LOADED_ORDER = 10
MAX_BACKOFF = 12 * math.log(10)  # rounding at a larger weight would swamp other contexts
SCORING_BLOCK = 2**20


class NgramModel(WindowModel):
    def __init__(
        self,
        vocabulary: Vocabulary,
        levels: list[Level],
        splitter: SentenceTokenizer,
        smoothing: str,
    ) -> None:
        super().__init__(vocabulary, splitter, order=len(levels))
        self.levels = levels
        self.smoothing = smoothing
        self._listed: Cache[Window, BackoffDistribution] = Cache(megabytes=32)

    @cached_property
    def _cdfs(self) -> list[LevelCDFs]:
        """Laid out at the first draw, since training, converting and scoring need none."""
        return list(lay_out(self.levels))

    def predict(self, window: Window) -> BackoffDistribution | None:
        dist = self._longest_listed(window)
        return dist if dist.total > 0.0 else None

    def _longest_listed(self, context: Window) -> BackoffDistribution:
        """The distribution after the longest ending of this context that the model lists."""
        if dist := self._listed.get(context):
            return dist
        size, place, backoff, shorter = len(context), 0, -math.inf, None
        if context:
            shorter = self._longest_listed(context[1:])
            if len(shorter.context) < size - 1:
                return shorter
            parent = self._longest_listed(context[:-1])
            found = parent.find(context[-1])
            if found is None or len(parent.context) < size - 1:
                return shorter
            place, backoff = found, self.levels[size - 1].backoffs.item(found)
        dist = BackoffDistribution(context, self._cdfs[size], place, backoff, shorter)
        return self._listed.put(context, dist, 0)

    def score_ids(self, ids: Ints) -> Floats:
        ids = np.concatenate(([START_ID], ids))
        logprobs = np.empty(len(ids))
        for start in range(0, len(ids), SCORING_BLOCK):
            lead = min(start, self.order)
            block = ids[start - lead : start + SCORING_BLOCK]
            logprobs[start : start + SCORING_BLOCK] = self._score_block(block)[lead:]
        logprobs[ids == START_ID] = 0.0
        return logprobs[1:]

    def _score_block(self, ids: Ints) -> Floats:
        """Apply the rule to all tokens at once, from the shortest context to the longest."""
        logprobs = self.levels[0].logprobs[ids].astype(np.float64)
        found = ids  # the n-gram that ends at each token, at the order reached so far
        for order, (below, level) in enumerate(pairwise(self.levels), 1):
            contexts = as_contexts(found, ids, order)[:-1]
            at = (contexts != ABSENT).nonzero()[0]
            contexts = contexts[at]
            at += 1
            logprobs[at] += below.backoffs[contexts]

            possible = found[at] != ABSENT  # an n-gram is listed only if its suffix is
            at = at[possible]
            places = level.find(pack(contexts[possible], found[at]))
            found = np.full(len(ids), ABSENT)
            found[at] = places
            listed = places != ABSENT
            logprobs[at[listed]] = level.logprobs[places[listed]]
        return logprobs

    def facts(self) -> Facts:
        ngrams = [len(level.keys) for level in self.levels]
        return super().facts() | {"kind": "ngram", "smoothing": self.smoothing, "ngrams": ngrams}

    def warm_up(self, workers: int) -> None:
        self.predict(())

    def words_of(self, order: int, places: Ints) -> list[Ints]:
        """The token ids of some n-grams of one order: first words, second words, and so on."""
        if order == 1:
            return [places]
        keys = self.levels[order - 1].keys[places]
        return [
            *self.words_of(order - 1, prefixes(keys)),
            self.words_of(order - 1, suffixes(keys))[-1],
        ]


def as_contexts(found: np.ndarray, ids: np.ndarray, order: int) -> np.ndarray:
    """The n-grams as contexts for the next token, which sees only `<s>` after a sentence ends."""
    return np.where((ids == END_ID) | (ids == START_ID), START_ID if order == 1 else ABSENT, found)
