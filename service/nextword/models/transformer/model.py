"""A Llama behind the loop's `Model` interface. A run's context is its KV cache."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

import numpy as np

from nextword.background import check_cancelled, native_lock
from nextword.errors import NextwordError
from nextword.loop.distribution import Distribution, Ints, Logits
from nextword.loop.model import Encoding, Model
from nextword.models.facts import Facts
from nextword.models.transformer import checkpoint
from nextword.models.transformer.chat_template import read_chat_template
from nextword.models.transformer.grammar import GuidanceGrammars
from nextword.models.transformer.llama import Array, KVCache
from nextword.models.transformer.prefix_cache import Block, PrefixCache, split
from nextword.models.transformer.tokenizer import SubwordTokenizer

PREFIX_CACHE_MEGABYTES = 128
SHOWN_CONTEXT = 8  # the model looks at every token, but a trace lists only the last few

# One pass uses all of BLAS's threads, so runs take turns. They are never batched together, as a
# run's numbers would then depend on who else was being served.
_one_at_a_time = native_lock()


class Transformer(Model):
    default_max_tokens = 512
    is_costly = True
    tokenizer: SubwordTokenizer
    max_model_len: int

    def __init__(self, folder: Path) -> None:
        config = checkpoint.read_config(folder / "config.json")
        checkpoint.check_memory(config)
        settings = checkpoint.read_json(folder / "tokenizer_config.json", required=False)
        stop_ids = checkpoint.read_token_ids(folder, "eos_token_id", config)
        self.tokenizer = SubwordTokenizer(
            folder / "tokenizer.json", settings, config.vocab_size, stop_ids
        )
        self.chat_template = read_chat_template(folder, settings, self.tokenizer)
        self.grammars = GuidanceGrammars(self.tokenizer.for_grammars)
        self.stop_ids = frozenset(self.tokenizer.stop_ids)
        start_ids = checkpoint.read_token_ids(folder, "bos_token_id", config)
        self.start_id = (start_ids or self.tokenizer.stop_ids)[0]  # stands in for an empty prompt
        self.max_model_len = config.max_position_embeddings
        self.llama = checkpoint.read_llama(folder, config)
        self.prefix_cache = PrefixCache(PREFIX_CACHE_MEGABYTES)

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
        return TransformerContext(self, prompt.ids.tolist() or self.tokenizer.prefix)

    def teacher_force(
        self, prompt: Encoding, ids: Ints
    ) -> Iterator[tuple[Distribution | None, float]]:
        """All the tokens are known, so they are read in blocks, like a prompt."""
        given, scored = prompt.ids.tolist(), ids.tolist()
        if not scored:
            return
        if not given and scored[0] == self.tokenizer.bos_id:
            yield None, 0.0  # `<s>` is given, and never predicted
        elif not given:
            dist = TransformerContext(self, []).distribution()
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


class TransformerContext:
    """The tokens so far, and the keys and values of those that the model has read."""

    def __init__(self, model: Transformer, prompt: list[int]) -> None:
        self._model = model
        self._ids = list(prompt)
        self._caches = model.llama.new_caches(len(prompt))

    def append(self, token_id: int) -> None:
        self._ids.append(token_id)

    def distribution(self) -> Distribution:
        model, already_read = self._model, self._caches[0].length
        if not self._ids:
            # A transformer needs a token to start from. This one is not kept, so that a text is
            # read the same way whether it was generated, scored or sent as a prompt.
            hidden = model.forward([model.start_id], model.llama.new_caches())
        elif not already_read:  # prefill
            *_, (_, hidden) = model.read(self._ids, self._caches)
        else:  # decode
            hidden = model.forward(self._ids[already_read:], self._caches)
        return Logits(model.logits(hidden[-1:])[0], tuple(self._ids[-SHOWN_CONTEXT:]))
