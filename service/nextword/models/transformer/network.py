"""What every architecture gives. To add one, subclass `Network` and name it in model.py."""

from abc import ABC, abstractmethod

from nextword.models.transformer.attention import Batch, KVCache
from nextword.models.transformer.checkpoint import Config
from nextword.models.transformer.linear import Array, Matrix
from nextword.models.transformer.weights import Weights


class Network(ABC):
    max_positions: int
    num_layers: int
    heads: int
    kv_heads: int
    head_dim: int
    embed_tokens: Matrix  # (vocab, hidden)

    @abstractmethod
    def __init__(self, config: Config, weights: Weights) -> None: ...

    @abstractmethod
    def forward(self, batch: Batch) -> Array:
        """Each token's hidden state after the last layer: (new, hidden)."""

    @abstractmethod
    def logits(self, hidden: Array) -> Array:
        """How well each token of the vocabulary fits after each hidden state: (new, vocab)."""

    def new_caches(self) -> list[KVCache]:
        return [KVCache(self.kv_heads, self.head_dim) for _ in range(self.num_layers)]
