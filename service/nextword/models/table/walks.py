"""Walks over a table, and the warnings they lead to: what is legal but probably not meant."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, KeysView, Mapping
from typing import NamedTuple

from nextword.errors import quote
from nextword.models.table.validation import MAX_FINDINGS, Finding, Rows, finding
from nextword.models.vocabulary import END, START

MAX_CYCLE_SHOWN = 12


class GreedyPath(NamedTuple):
    words: list[str]  # each word that greedy decoding visits, once
    cycle: list[str]  # the ones it then repeats for ever; empty if it stops


def greedy_path(rows: Rows) -> GreedyPath:
    """Follow the likeliest word until it is `</s>`, or one that has come up before."""
    visited: dict[str, int] = {}
    word = START
    while (word := max(rows[word], key=rows[word].__getitem__)) != END and word not in visited:
        visited[word] = len(visited)
    words = list(visited)
    return GreedyPath(words, words[visited[word] :] if word != END else [])


def as_drawn(rows: Rows) -> Rows:
    """The chance that a draw really lands on each entry, without the entries that none lands on.

    A row may be off by a millionth, but a draw is always below 1. So {"a": 1, "</s>": 1e-9} never
    stops, and {"a": 0.999999, "</s>": 1e-9} stops once in a million draws.
    """
    return {word: _shares(row) for word, row in rows.items()}


def reachable(rows: Rows) -> KeysView[str]:
    """The words that some run can come to, from `<s>` itself to the farthest."""
    found = _breadth_first(START, {word: _successors(row) for word, row in rows.items()})
    found.pop(END, None)
    return found.keys()


def able_to_stop(rows: Rows) -> set[str]:
    """The words from which some run comes to `</s>`."""
    predecessors = defaultdict(list)
    for word, row in rows.items():
        for successor in _successors(row):
            predecessors[successor].append(word)
    return _breadth_first(END, predecessors).keys() - {END}


def table_warnings(rows: Rows) -> list[Finding]:
    drawn = as_drawn(rows)
    used, stopping = reachable(drawn), able_to_stop(drawn)
    warnings = []
    if cycle := greedy_path(rows).cycle:
        shown = ", ".join(map(quote, cycle[:MAX_CYCLE_SHOWN]))
        shown += ", ..." if len(cycle) > MAX_CYCLE_SHOWN else ""
        message = f"starts a cycle that greedy decoding never leaves: {shown}. Sample instead."
        warnings.append(finding("greedy_cycle", cycle[0], message))
    for word in rows:
        if len(warnings) == MAX_FINDINGS:
            break
        if word not in used:
            message = f"cannot be reached from {START}. Lead a row to it, or remove it."
            warnings.append(finding("unreachable", word, message))
        elif word not in stopping:
            message = f"never leads to {END}, so runs through it end at the cap. Add a way out."
            warnings.append(finding("never_stops", word, message))
    return warnings


def _shares(row: dict[str, float]) -> dict[str, float]:
    """The last entry that a draw can reach takes whatever the others leave."""
    *others, last = _successors(row)
    shares, start = {}, 0.0
    for token in others:
        if start + row[token] >= 1:
            last = token
            break
        shares[token] = row[token]
        start += row[token]
    # Subtraction loses digits, so keep the written number if it differs only by rounding.
    shares[last] = row[last] if _only_rounding(1 - start, row[last]) else 1 - start
    return shares


def _only_rounding(rest: float, written: float) -> bool:
    return abs(rest - written) < 1e-15 and math.isclose(rest, written, rel_tol=0.01)


def _successors(row: dict[str, float]) -> list[str]:
    return [token for token, probability in row.items() if probability > 0]


def _breadth_first(origin: str, neighbours: Mapping[str, Iterable[str]]) -> dict[str, None]:
    """A dict serves as a set that remembers its order."""
    found, frontier = {origin: None}, deque([origin])
    while frontier:
        for word in neighbours.get(frontier.popleft(), ()):
            if word not in found:
                found[word] = None
                frontier.append(word)
    return found
