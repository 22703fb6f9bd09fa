"""A Llama behind the loop's `Model` interface. A run's context is its KV cache."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from nextword.background import check_cancelled, native_lock
from nextword.errors import NextwordError
from nextword.loop.distribution import Distribution, Logits
from nextword.loop.model import Facts
from nextword.loop.tokenizer import Encoding
from nextword.models.transformer import checkpoint
from nextword.models.transformer.llama import Array, KVCache
from nextword.models.transformer.machine import use_cores
from nextword.models.transformer.prefix_cache import Block, PrefixCache, split
from nextword.models.transformer.subword import SHOWN_CONTEXT, SubwordModel

PREFIX_CACHE_MEGABYTES = 128

# One pass uses all of BLAS's threads, so runs take turns. They are never batched together, as a
# run's numbers would then depend on who else was being served.
_one_at_a_time = native_lock()


class Transformer(SubwordModel):
    max_model_len: int

    def __init__(self, folder: Path) -> None:
        config = checkpoint.read_config(folder / "config.json")
        checkpoint.check_memory(config)
        super().__init__(folder, config.vocab_size)
        self.max_model_len = config.max_position_embeddings
        self.llama = checkpoint.read_llama(folder, config)
        self.prefix_cache = PrefixCache(PREFIX_CACHE_MEGABYTES)

    def distribution(self, context: list[int]) -> Distribution:
        assert isinstance(context, TransformerContext)
        already_read = context.caches[0].length
        if not context:
            # A transformer needs a token to start from. This one is not kept, so that a text is
            # read the same way whether it was generated, scored or sent as a prompt.
            hidden = self.forward([self.start_id], self.llama.new_caches())
        elif not already_read:  # prefill
            *_, (_, hidden) = self.read(context, context.caches)
        else:  # decode
            hidden = self.forward(context[already_read:], context.caches)
        return Logits(self.logits(hidden[-1:])[0], tuple(context[-SHOWN_CONTEXT:]))

    def warm_up(self, workers: int) -> None:
        use_cores(workers)

    def kv_cache_bytes(self, tokens: int) -> int:
        config = self.llama.config
        return 8 * tokens * config.num_hidden_layers * config.num_key_value_heads * config.head_dim

    def facts(self) -> Facts:
        config = self.llama.config
        return {
            "kind": "transformer",
            "tokenizer": self.tokenizer.name,
            "vocabulary_size": config.vocab_size,
            "parameters": checkpoint.count_parameters(config),
            "layers": config.num_hidden_layers,
            "max_model_len": self.max_model_len,
        }

    def context(self, prompt: Encoding) -> "TransformerContext":
        return TransformerContext(self, super().context(prompt))

    def teacher_force(
        self, prompt: Encoding, given_text: Encoding
    ) -> Iterator[tuple[Distribution | None, float]]:
        """All the tokens are known, so they are read in blocks, like a prompt."""
        given, scored = prompt.ids.tolist(), given_text.ids.tolist()
        if not scored:
            return
        if not given and scored[0] == self.tokenizer.bos_id:
            yield None, 0.0  # `<s>` is given, and never predicted
        elif not given:
            dist = self.distribution(TransformerContext(self, []))
            yield dist, dist.entry(scored[0])[1]

        # The hidden state at one position predicts the token at the next.
        text = given + scored
        for start, hidden in self._read_in_windows(text[:-1]):
            skipped = max(len(given) - 1 - start, 0)
            for at, logits in enumerate(self.logits(hidden[skipped:]), start + skipped + 1):
                dist = Logits(logits, tuple(text[max(at - SHOWN_CONTEXT, 0) : at]))
                yield dist, dist.entry(text[at])[1]

    def cached_tokens(self, prompt: Encoding) -> int:
        cached = takewhile(self.prefix_cache.get, split(prompt.ids.tolist(), self.stop_ids))
        return max((span.end for span in cached), default=0)

    def read(self, ids: list[int], caches: list[KVCache]) -> Iterator[tuple[int, Array]]:
        """Fill empty caches from a prompt. Gives where each block starts, and its hidden states."""
        self._check_length(len(ids))
        blocks: dict[bytes, Block] = {}
        # All are looked up first, since keeping the early ones could push out the later ones.
        found = {span: self.prefix_cache.get(span) for span in split(ids, self.stop_ids)}
        for span, block in found.items():
            if block is None:
                hidden = self.forward(ids[span.start : span.end], caches)
                block = Block(np.stack([each.contents[:, span.start :] for each in caches]), hidden)
            else:
                for cache, keys_and_values in zip(caches, block.keys_and_values, strict=True):
                    cache.extend(keys_and_values)
            blocks[span.key] = block
            self.prefix_cache.keep(blocks)
            yield span.start, block.hidden

    def forward(self, ids: Sequence[int], caches: list[KVCache]) -> Array:
        self._check_length(caches[0].length + len(ids))
        with _one_at_a_time:
            check_cancelled()
            return self.llama.forward(ids, caches)

    def logits(self, hidden: Array) -> Array:
        with _one_at_a_time:
            check_cancelled()
            logits = self.llama.logits(hidden)
        if not np.isfinite(logits).all():
            message = "The model gave a logit that is no finite number. Its weights may be damaged."
            raise NextwordError(message, code="invalid_model", param="model")
        return logits

    def _read_in_windows(self, ids: list[int]) -> Iterator[tuple[int, Array]]:
        """A scored file may be longer than the context, so the model starts afresh now and then."""
        for first in range(0, len(ids), self.max_model_len):
            window = ids[first : first + self.max_model_len]
            for start, hidden in self.read(window, self.llama.new_caches(len(window))):
                yield first + start, hidden

    def _check_length(self, length: int) -> None:
        if length > self.max_model_len:
            message = f"This model reads at most {self.max_model_len:,} tokens, not {length:,}."
            raise NextwordError(message, code="context_length_exceeded")


class TransformerContext(list[int]):
    """The tokens so far, and the keys and values of those that the model has read."""

    def __init__(self, model: Transformer, prompt: list[int]) -> None:
        super().__init__(prompt)
        self.caches = model.llama.new_caches(len(prompt))
