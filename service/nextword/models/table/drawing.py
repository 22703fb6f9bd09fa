"""A table in DOT, the language of Graphviz."""

import re
from collections.abc import Iterator
from itertools import pairwise

from nextword.models.table.validation import Rows
from nextword.models.table.walks import greedy_path
from nextword.models.vocabulary import END, START

GREEDY_COLOUR = "#d55e00"
# Control characters, and those that an SVG file may not hold.
UNDRAWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def dot_lines(rows: Rows) -> Iterator[str]:
    """A node for each word, and an arrow for each entry: thicker if likelier."""
    # Nodes go by number, so that a word such as "node" or "a:b" is only ever a label.
    nodes = {word: f"n{number}" for number, word in enumerate([*rows, END])}
    path = greedy_path(rows)
    greedy = set(pairwise([START, *path.words, path.cycle[0] if path.cycle else END]))

    yield "digraph table {"
    yield "  rankdir=LR;"
    yield '  node [fontname="Helvetica", shape=ellipse];'
    yield '  edge [fontname="Helvetica", fontsize=10, color="#777777"];'
    for word, node in nodes.items():
        shape = ", shape=box" if word in (START, END) else ""
        yield f"  {node} [label={_label(word)}{shape}];"
    for word, row in rows.items():
        for token, probability in row.items():
            if probability > 0:
                look = f'label="{probability:.3g}", penwidth={0.5 + 3 * probability:.2f}'
                look += f', color="{GREEDY_COLOUR}"' if (word, token) in greedy else ""
                yield f"  {nodes[word]} -> {nodes[token]} [{look}];"
    yield "}"


def _label(word: str) -> str:
    r"""Even inside quotes, Graphviz reads `\N` as a node's name and `&lt;` as `<`."""
    shown = UNDRAWABLE.sub(lambda found: ascii(found[0])[1:-1], word).replace(" ", "␣")
    escaped = shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    return f'"{escaped}"'
