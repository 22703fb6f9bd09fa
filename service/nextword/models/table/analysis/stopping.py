"""Whether runs stop, and how long they take, when no cap cuts them short."""

import math
from typing import Annotated, Literal, TypedDict

import numpy as np

from nextword.errors import NextwordError
from nextword.models.table.analysis.chain import Chain
from nextword.models.table.analysis.solving import Elimination


class Stopping(TypedDict):
    stops: Literal["always", "sometimes", "never"]  # from the graph, so rounding cannot sway it
    stop_probability: Annotated[float, "The chance that a run without a cap ever stops."]
    expected_length: Annotated[float | None, "Null if infinite, or past a float."]
    expected_length_if_stops: Annotated[float | None, "Of the runs that do stop."]


def stopping(chain: Chain) -> Stopping:
    if chain.moves.size == 0:
        return {
            "stops": "never",
            "stop_probability": 0.0,
            "expected_length": None,
            "expected_length_if_stops": None,
        }
    always = not chain.traps.any()
    # A table can expect 2**5000 words. What overflows is dealt with below.
    with np.errstate(all="ignore"):
        collect = Elimination(chain.moves).solve
        will_stop = np.ones(chain.moves.size) if always else collect(chain.stops)
        if not math.isfinite(will_stop[0]):
            message = "Runs of this table last too long to tell how they end: over 1e300 words."
            raise NextwordError(message, code="limit_exceeded", param="table")
        # Each step counts as one word, times the chance that it writes one and the run then stops.
        length = float(collect(chain.moves.average_next(will_stop))[0] / will_stop[0])
    if_stops = length if math.isfinite(length) else None
    return {
        "stops": "always" if always else "sometimes",
        "stop_probability": min(float(will_stop[0]), 1.0),
        "expected_length": if_stops if always else None,
        "expected_length_if_stops": if_stops,
    }
