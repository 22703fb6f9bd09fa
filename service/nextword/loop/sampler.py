"""One run's way of redrawing the ruler: its filters, and the penalties that it has built up."""

from nextword.loop.filters import NO_FILTERS, cached_ruler, filtered_ruler
from nextword.loop.model import Row
from nextword.loop.penalties import NO_PENALTIES, Tally
from nextword.loop.settings import Settings
from nextword.models.vocabulary import Vocabulary


class Sampler:
    def __init__(self, settings: Settings, vocabulary: Vocabulary, context: list[str]) -> None:
        self._filters = settings.filters
        self._awaits_word = settings.needs_word
        self._tally = None
        if settings.penalties != NO_PENALTIES:
            self._tally = Tally(settings.penalties, vocabulary, context)
        self.is_plain = self._changes_nothing()

    def pick(self, row: Row, u: float) -> tuple[str, float]:
        filters = self._filters._replace(allow_end=False) if self._awaits_word else self._filters
        if self._tally is None:
            ruler = cached_ruler(row, filters)
        else:
            ruler = filtered_ruler(row, self._tally.apply(row), filters)
        token, logprob = row.entry(ruler.position(u))

        if self._tally is not None:
            self._tally.record(token)
        if self._awaits_word and any(map(str.isalnum, token)):
            self._awaits_word = False
            self.is_plain = self._changes_nothing()
        return token, logprob

    def _changes_nothing(self) -> bool:
        return self._filters == NO_FILTERS and self._tally is None and not self._awaits_word
