"""The Llama architecture in NumPy: token ids in, logits for the next token out.

    ids -> embeddings -> [ attention -> feed-forward ] for each layer -> norm -> logits

Each token is a vector, its hidden state. Attention lets a token read from the tokens before it,
and the feed-forward network then works on each token alone. Both add to the hidden state.

SmolLM2 and Llama 2 and 3 are built this way. Qwen2 adds biases to the queries, keys and values,
and Qwen3 normalizes the queries and keys. Shapes are in the comments, where `new` counts the tokens
being read. The numbers there are SmolLM2-135M's.
"""

import numpy as np
from numpy.typing import NDArray

from nextword.models.transformer.activations import silu
from nextword.models.transformer.attention import Batch
from nextword.models.transformer.checkpoint import Config, invalid_model
from nextword.models.transformer.linear import Array, linear
from nextword.models.transformer.network import Network
from nextword.models.transformer.weights import Weights


class Llama(Network):
    def forward(self, batch: Batch) -> Array:
        rotation = rotary_angles(batch.positions, self.frequencies)
        x = self.embed_tokens[batch.ids]  # (new, hidden)
        for layer in self.layers:
            x += self.attention(self.rms_norm(x, layer.attention_norm), layer, batch, rotation)
            x += self.feed_forward(self.rms_norm(x, layer.feed_forward_norm), layer)
            batch.record(layer.index, x)
        return x

    def logits(self, hidden: Array) -> Array:
        return linear(self.rms_norm(hidden, self.norm), self.lm_head)

    def attention(
        self, x: Array, layer: "Layer", batch: Batch, rotation: tuple[Array, Array]
    ) -> Array:
        """Give each token its queries, keys and values. attention.py compares and blends them."""
        qkv = linear(x, layer.qkv_proj).reshape(len(x), -1, self.head_dim)
        qk, values = qkv[:, : -self.kv_heads], qkv[:, -self.kv_heads :]
        if layer.qk_norm is not None:
            qk = self.rms_norm(qk, layer.qk_norm)
        qk = rotate(qk, *rotation)
        queries, keys = qk[:, : self.heads], qk[:, self.heads :]  # (new, heads, head_dim)
        return linear(batch.attend(layer.index, queries, keys, values), layer.o_proj)

    def feed_forward(self, x: Array, layer: "Layer") -> Array:
        """SwiGLU: one projection of the token decides how much of another gets through."""
        both = linear(x, layer.gate_up_proj)  # (new, 2 * intermediate)
        gate, up = both[:, : self.intermediate], both[:, self.intermediate :]
        return linear(silu(gate) * up, layer.down_proj)  # (new, hidden)

    def rms_norm(self, x: Array, weight: Array) -> Array:
        """Scale each vector to a root mean square of 1, and then by a learned weight."""
        mean_square = (x * x).sum(axis=-1, keepdims=True) / x.shape[-1]
        unit: Array = x / np.sqrt(mean_square + self.eps)
        return unit * weight

    def __init__(self, config: Config, weights: Weights) -> None:
        """The names and defaults are those of transformers."""
        self.family = config.get("model_type")
        config.expect("hidden_act", "silu", "swish")
        config.expect("rope_interleaved", False)
        config.expect("use_sliding_window", False)
        vocab = config.size("vocab_size")  # 49,152
        self.hidden = config.size("hidden_size")  # 576
        self.intermediate = config.size("intermediate_size")  # 1,536
        self.num_layers = config.size("num_hidden_layers")  # 30
        self.heads = config.size("num_attention_heads")  # 9
        self.kv_heads = config.size("num_key_value_heads", self.heads)  # 3
        usual_head_dim = 128 if self.family == "qwen3" else self.hidden // self.heads
        self.head_dim = config.size("head_dim", usual_head_dim)  # 64
        usual_positions = 2048 if self.family == "llama" else 32_768
        self.max_positions = config.size("max_position_embeddings", usual_positions)  # 8,192
        self.eps = config.number("rms_norm_eps", 1e-6)
        if self.heads % self.kv_heads or self.head_dim % 2:
            raise invalid_model("config.json needs an even head_dim, and equal groups of heads.")

        weights = weights.under("model")
        self.embed_tokens = weights.matrix(self.hidden, embed_tokens=vocab)
        self.layers = [Layer(self, at, config, weights) for at in range(self.num_layers)]
        self.norm = weights.tensor("norm.weight", self.hidden)
        self.lm_head = weights.lm_head(self.embed_tokens, config.get("tie_word_embeddings", False))
        self.frequencies = rotary_frequencies(config, self.head_dim)


class Layer:
    """One layer's weights. Matrices that take the same input are stacked, as that is quicker."""

    def __init__(self, llama: Llama, index: int, config: Config, weights: Weights) -> None:
        self.index, weights = index, weights.under(f"layers.{index}")
        hidden, wide, head_dim = llama.hidden, llama.intermediate, llama.head_dim
        q, kv = llama.heads * head_dim, llama.kv_heads * head_dim
        self.attention_norm = weights.tensor("input_layernorm.weight", hidden)
        self.feed_forward_norm = weights.tensor("post_attention_layernorm.weight", hidden)

        attention, bias = weights.under("self_attn"), config.get("attention_bias", False)
        qkv_bias, o_bias = (True, False) if llama.family == "qwen2" else (bias, bias)
        self.qkv_proj = attention.matrix(hidden, qkv_bias, q_proj=q, k_proj=kv, v_proj=kv)
        self.o_proj = attention.matrix(q, o_bias, o_proj=hidden)
        self.qk_norm = None
        if llama.family == "qwen3":
            norms = [attention.tensor(f"{each}_norm.weight", head_dim) for each in "qk"]
            self.qk_norm = np.repeat(norms, [llama.heads, llama.kv_heads], axis=0)

        mlp, bias = weights.under("mlp"), config.get("mlp_bias", False)
        self.gate_up_proj = mlp.matrix(hidden, bias, gate_proj=wide, up_proj=wide)
        self.down_proj = mlp.matrix(wide, bias, down_proj=hidden)


def rotary_angles(positions: NDArray[np.int_], frequencies: Array) -> tuple[Array, Array]:
    """The cosines and sines of how far each position turns each point, shaped for `rotate`."""
    angles = positions.astype(np.float32).reshape(-1, 1, 1, 1) * frequencies
    cos, sin = np.cos(angles), np.sin(angles)
    return cos, np.concatenate([-sin, sin], axis=2)  # (new, 1, 2, head_dim / 2)


def rotate(x: Array, cos: Array, sin: Array) -> Array:
    """Rotary positions: treat a head's numbers as points in a plane, and turn each by its angle.

    A query's product with a key then depends on how far apart their two tokens are.
    """
    points = x.reshape(*x.shape[:2], 2, -1)  # each (a, b) becomes (a cos - b sin, b cos + a sin)
    turned: Array = points * cos + points[:, :, ::-1] * sin
    return turned.reshape(x.shape)


def rotary_frequencies(config: Config, head_dim: int) -> Array:
    """How far each of a head's points turns from one position to the next: (head_dim / 2,)."""
    rope = config.merged("rope_scaling" if config.get("rope_scaling") else "rope_parameters")
    rope.expect("partial_rotary_factor", 1)
    kind = rope.expect("rope_type" if rope.get("rope_type") else "type", "default", "llama3")
    exponents = np.arange(0, head_dim, 2, dtype=np.float32) / head_dim
    frequencies = (1 / rope.number("rope_theta", 10_000) ** exponents).astype(np.float32)
    if kind == "llama3":
        # To read longer texts than it first learned from, Llama 3 slows its slowest points down.
        turns = rope.size("original_max_position_embeddings") * frequencies / (2 * np.pi)
        bounds = rope.number("low_freq_factor"), rope.number("high_freq_factor")
        frequencies *= np.interp(turns, bounds, (1 / rope.number("factor"), 1))
    return frequencies
