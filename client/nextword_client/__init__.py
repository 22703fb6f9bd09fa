"""A thin, typed client for the nextword server.

from nextword_client import Client
Client().generate(seed=0).text
"""

from nextword_client.client import Client
from nextword_client.errors import (
    APIError,
    BadRequestError,
    NextwordError,
    NotFoundError,
    RateLimitError,
    RequestTimeoutError,
    UnreachableError,
)
from nextword_client.results import (
    Analysis,
    Appended,
    Arpa,
    Converted,
    Decoded,
    Finding,
    Generation,
    Greedy,
    Impossible,
    Inspection,
    ModelInfo,
    Report,
    Sampled,
    Score,
    Scores,
    Step,
    Token,
    Trace,
    Usage,
    Vectors,
    Word,
)
from nextword_client.stream import Stream
from nextword_client.tables import Distribution, Pairs, Table

__all__ = [
    "APIError",
    "Analysis",
    "Appended",
    "Arpa",
    "BadRequestError",
    "Client",
    "Converted",
    "Decoded",
    "Distribution",
    "Finding",
    "Generation",
    "Greedy",
    "Impossible",
    "Inspection",
    "ModelInfo",
    "NextwordError",
    "NotFoundError",
    "Pairs",
    "RateLimitError",
    "Report",
    "RequestTimeoutError",
    "Sampled",
    "Score",
    "Scores",
    "Step",
    "Stream",
    "Table",
    "Token",
    "Trace",
    "UnreachableError",
    "Usage",
    "Vectors",
    "Word",
]
