"""The Llama architecture in NumPy: token ids in, logits for the next token out.

    ids -> embeddings -> [ attention -> feed-forward ] for each layer -> norm -> logits

Each token is a vector, its hidden state. Attention lets a token read from the tokens before it,
and the feed-forward network then works on each token alone. Both add to the hidden state.

Shapes are in the comments. `new` counts the tokens being read, and `all` adds those before them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float32]


@dataclass(frozen=True)
class Config:
    """The names are those in config.json. The comments give SmolLM2-135M's values."""

    vocab_size: int  # 49,152
    hidden_size: int  # 576
    intermediate_size: int  # 1,536
    num_hidden_layers: int  # 30
    num_attention_heads: int  # 9
    num_key_value_heads: int  # 3
    head_dim: int  # 64
    max_position_embeddings: int  # 8,192
    rms_norm_eps: float  # 0.00001
    rope_theta: float  # 100,000
    tie_word_embeddings: bool  # true: the embeddings are the output matrix too


@dataclass(frozen=True)
class Layer:
    """Matrices that take the same input are stacked, as one large product is quicker."""

    attention_norm: Array  # (hidden,)
    qkv_proj: Array  # ((heads + 2 * kv_heads) * head_dim, hidden)
    o_proj: Array  # (hidden, heads * head_dim)
    feed_forward_norm: Array  # (hidden,)
    gate_up_proj: Array  # (2 * intermediate, hidden)
    down_proj: Array  # (hidden, intermediate)


class KVCache:
    """One layer's keys and values for the tokens read so far.

    A token never looks ahead, so its key and value never change. Keeping them means that each
    new token costs one token's work, and not the whole text's.
    """

    SPARE = 256  # room for this many more tokens, so that growing is rare

    def __init__(self, config: Config, expected: int) -> None:
        self.length = 0
        shape = (2 * config.num_key_value_heads, expected + self.SPARE, config.head_dim)
        self._room: Array = np.empty(shape, "f")

    @property
    def contents(self) -> Array:
        """The heads' keys and then their values: (2 * kv_heads, all, head_dim)."""
        return self._room[:, : self.length]

    def extend(self, keys_and_values: Array) -> None:
        heads, new, head_dim = keys_and_values.shape
        end = self.length + new
        if end > self._room.shape[1]:
            larger: Array = np.empty((heads, end + self.SPARE, head_dim), "f")
            larger[:, : self.length] = self.contents
            self._room = larger
        self._room[:, self.length : end] = keys_and_values
        self.length = end


@dataclass(frozen=True)
class Llama:
    config: Config
    embed_tokens: Array  # (vocab, hidden)
    layers: list[Layer]
    norm: Array  # (hidden,)
    lm_head: Array  # (vocab, hidden)

    def new_caches(self, expected: int = 0) -> list[KVCache]:
        """One for each layer, with room for the tokens that are expected."""
        return [KVCache(self.config, expected) for _ in self.layers]

    def forward(self, ids: Sequence[int], caches: list[KVCache]) -> Array:
        """Read these tokens after those in the caches. Gives their hidden states: (new, hidden)."""
        eps = self.config.rms_norm_eps
        start = caches[0].length
        rotation = rotary_angles(np.arange(start, start + len(ids)), self.config)

        x = np.asfortranarray(self.embed_tokens[list(ids)])  # (new, hidden), laid out for `linear`
        for layer, cache in zip(self.layers, caches, strict=True):
            x += self.attention(rms_norm(x, layer.attention_norm, eps), layer, cache, rotation)
            x += self.feed_forward(rms_norm(x, layer.feed_forward_norm, eps), layer)
        return rms_norm(x, self.norm, eps)

    def logits(self, hidden: Array) -> Array:
        """How well each token of the vocabulary fits after each hidden state: (new, vocab)."""
        return hidden @ self.lm_head.T

    def attention(
        self, x: Array, layer: Layer, cache: KVCache, rotation: tuple[Array, Array]
    ) -> Array:
        """Each token's query is compared with every key so far, and takes a blend of the values."""
        heads, kv_heads = self.config.num_attention_heads, self.config.num_key_value_heads
        new, head_dim = len(x), self.config.head_dim

        # The query heads, then the key heads, then the value heads, each (new, head_dim).
        qkv = linear(x, layer.qkv_proj).reshape(new, -1, head_dim).swapaxes(0, 1)
        qkv[: heads + kv_heads] = rotate(qkv[: heads + kv_heads], *rotation)
        cache.extend(qkv[heads:])
        keys, values = cache.contents[:kv_heads], cache.contents[kv_heads:]

        # In grouped-query attention, a group of query heads shares one head of keys and values.
        queries = qkv[:heads].reshape(kv_heads, -1, head_dim)  # (kv_heads, group * new, head_dim)
        scores = (queries * head_dim**-0.5) @ keys.swapaxes(1, 2)  # (kv_heads, group * new, all)
        if new > 1:  # the causal mask: no token may see one that comes after it
            scores.reshape(heads, new, -1)[:, :, -new:] += np.triu(
                np.full((new, new), -np.inf, "f"), 1
            )

        # This is a softmax. The division comes after the blend, where there is less to divide.
        scores -= scores.max(axis=-1, keepdims=True)
        weights = np.exp(scores, out=scores)
        blend = weights @ values / weights.sum(axis=-1, keepdims=True)

        side_by_side = blend.reshape(heads, new, head_dim).swapaxes(0, 1).reshape(new, -1)
        return linear(side_by_side, layer.o_proj)  # (new, hidden)

    def feed_forward(self, x: Array, layer: Layer) -> Array:
        """SwiGLU: one projection of the token decides how much of another gets through."""
        both = linear(x, layer.gate_up_proj)  # (new, 2 * intermediate)
        size = self.config.intermediate_size
        gate, up = both[:, :size], both[:, size:]
        return linear(silu(gate) * up, layer.down_proj)  # (new, hidden)


def linear(x: Array, weight: Array) -> Array:
    """The same as `x @ weight.T`. BLAS is a seventh quicker with the large matrix on the left."""
    return (weight @ x.T).T


def rms_norm(x: Array, weight: Array, eps: float) -> Array:
    """Scale each token's vector to a root mean square of 1, and then by a learned weight."""
    mean_square = (x * x).sum(axis=-1, keepdims=True) / x.shape[-1]
    unit: Array = x / np.sqrt(mean_square + eps)
    return unit * weight


def silu(x: Array) -> Array:
    """x * sigmoid(x), written with tanh, which cannot overflow."""
    half = 0.5 * x
    gate: Array = np.tanh(half) + 1
    return half * gate


def rotary_angles(positions: NDArray[np.int_], config: Config) -> tuple[Array, Array]:
    """The cosines and sines of how far each position turns each pair: (new, head_dim / 2)."""
    pairs = np.arange(0, config.head_dim, 2, dtype="f") / config.head_dim
    angles = np.outer(positions.astype("f"), 1 / config.rope_theta**pairs)
    return np.cos(angles), np.sin(angles)


def rotate(x: Array, cos: Array, sin: Array) -> Array:
    """Rotary positions: treat a head's numbers as points in a plane, and turn each by its angle.

    A query's product with a key then depends on how far apart their two tokens are.
    """
    half = x.shape[-1] // 2
    a, b = x[..., :half], x[..., half:]
    return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)
