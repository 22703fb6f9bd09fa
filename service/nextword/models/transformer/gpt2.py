"""The GPT-2 architecture in NumPy. Its plan is the same as in llama.py, with older parts:

                     GPT-2                            Llama
    positions        a learned vector for each        rotations of the queries and keys
    norm             LayerNorm                        RMSNorm
    feed-forward     GELU                             SwiGLU
    keys and values  one head for each query head     one for each group

Shapes are in the comments, where `new` counts the tokens being read. The numbers there are those
of the smallest GPT-2.
"""

import numpy as np

from nextword.models.transformer.activations import gelu
from nextword.models.transformer.attention import Batch
from nextword.models.transformer.checkpoint import Config, invalid_model
from nextword.models.transformer.linear import Array, Matrix, linear
from nextword.models.transformer.network import Network
from nextword.models.transformer.weights import Weights

Norm = tuple[Array, Array]  # a weight and a bias


class GPT2(Network):
    def forward(self, batch: Batch) -> Array:
        x = self.embed_tokens[batch.ids] + self.embed_positions[batch.positions]  # (new, hidden)
        for layer in self.layers:
            x += self.attention(self.layer_norm(x, *layer.attention_norm), layer, batch)
            x += self.feed_forward(self.layer_norm(x, *layer.feed_forward_norm), layer)
            batch.record(layer.index, x)
        return x

    def logits(self, hidden: Array) -> Array:
        return linear(self.layer_norm(hidden, *self.norm), self.lm_head)

    def attention(self, x: Array, layer: "Layer", batch: Batch) -> Array:
        """Give each token its queries, keys and values. attention.py compares and blends them."""
        qkv = linear(x, layer.qkv_proj).reshape(len(x), 3, -1, self.head_dim)
        queries, keys, values = qkv.swapaxes(0, 1)  # each (new, heads, head_dim)
        return linear(batch.attend(layer.index, queries, keys, values), layer.o_proj)

    def feed_forward(self, x: Array, layer: "Layer") -> Array:
        """Widen each token's vector, let mostly its positive numbers through, and narrow it."""
        return linear(gelu(linear(x, layer.up_proj)), layer.down_proj)  # (new, hidden)

    def layer_norm(self, x: Array, weight: Array, bias: Array) -> Array:
        """Give each vector a mean of 0 and a variance of 1, and then a learned scale and shift."""
        centered = x - x.mean(axis=-1, keepdims=True)
        variance = (centered * centered).mean(axis=-1, keepdims=True)
        unit: Array = centered / np.sqrt(variance + self.eps)
        return unit * weight + bias

    def __init__(self, config: Config, weights: Weights) -> None:
        """The names and defaults are those of transformers."""
        config.expect("activation_function", "gelu_new", "gelu_pytorch_tanh")
        config.expect("scale_attn_weights", True)
        config.expect("scale_attn_by_inverse_layer_idx", False)
        vocab, hidden = config.size("vocab_size", 50_257), config.size("n_embd", 768)
        intermediate = config.size("n_inner", 4 * hidden)  # 3,072
        self.num_layers = config.size("n_layer", 12)
        self.heads = self.kv_heads = config.size("n_head", 12)
        self.head_dim = hidden // self.heads  # 64
        self.max_positions = config.size("n_positions", 1024)
        self.eps = config.number("layer_norm_epsilon", 1e-5)
        if hidden % self.heads:
            raise invalid_model("config.json needs an n_embd that n_head divides.")

        weights = weights.under("transformer")
        self.embed_tokens = weights.matrix(hidden, wte=vocab)
        self.embed_positions = weights.matrix(hidden, wpe=self.max_positions)
        self.layers = [Layer(at, hidden, intermediate, weights) for at in range(self.num_layers)]
        self.norm = _read_norm(weights.under("ln_f"), hidden)
        self.lm_head = weights.lm_head(self.embed_tokens, config.get("tie_word_embeddings", True))


class Layer:
    """One layer's weights."""

    def __init__(self, index: int, hidden: int, intermediate: int, weights: Weights) -> None:
        self.index, weights = index, weights.under(f"h.{index}")
        self.attention_norm = _read_norm(weights.under("ln_1"), hidden)
        self.qkv_proj = _read_matrix(weights.under("attn.c_attn"), hidden, 3 * hidden)
        self.o_proj = _read_matrix(weights.under("attn.c_proj"), hidden, hidden)
        self.feed_forward_norm = _read_norm(weights.under("ln_2"), hidden)
        self.up_proj = _read_matrix(weights.under("mlp.c_fc"), hidden, intermediate)
        self.down_proj = _read_matrix(weights.under("mlp.c_proj"), intermediate, hidden)


def _read_norm(weights: Weights, hidden: int) -> Norm:
    return weights.tensor("weight", hidden), weights.tensor("bias", hidden)


def _read_matrix(weights: Weights, inputs: int, outputs: int) -> Matrix:
    """GPT-2 stores its matrices transposed."""
    return Matrix(weights.stored("weight", inputs, outputs).T, weights.tensor("bias", outputs))
