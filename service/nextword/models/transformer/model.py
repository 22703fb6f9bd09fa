"""A network behind the loop's `Model` interface. A run's context holds its KV cache."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np

from nextword.background import check_cancelled
from nextword.cache import Cache
from nextword.errors import NextwordError, quote
from nextword.loop.distribution import Distribution, Floats, Logits
from nextword.loop.model import Facts
from nextword.loop.tokenizer import NO_PROMPT, Encoding
from nextword.models.transformer.attention import BLOCK, SPARE_BLOCKS, Inspection
from nextword.models.transformer.batching import Batcher
from nextword.models.transformer.checkpoint import Config, invalid_model, read_json
from nextword.models.transformer.gpt2 import GPT2
from nextword.models.transformer.jobs import Pack, Run, shared_length
from nextword.models.transformer.linear import Array, helpers
from nextword.models.transformer.llama import Llama
from nextword.models.transformer.machine import threads_for_each
from nextword.models.transformer.network import Network
from nextword.models.transformer.prefix_cache import PrefixCache, block_hashes
from nextword.models.transformer.subword import SHOWN_CONTEXT, SubwordModel
from nextword.models.transformer.vectors import TokenVectors
from nextword.models.transformer.weights import Weights

ARCHITECTURES: dict[str, type[Network]] = {
    "gpt2": GPT2,
    "llama": Llama,
    "qwen2": Llama,
    "qwen3": Llama,
}
PREFIX_CACHE_MEGABYTES, PREFILLED_MEGABYTES = 128, 64
PACK_TOKENS = 4096  # about how many tokens of a request's texts are held at once
LOGIT_ROWS = 96  # a row of logits is as long as the vocabulary, so few are held at once

Ids = tuple[int, ...]
T = TypeVar("T")


class Context(list[int]):
    """The tokens so far. Adding one lets the run join the next pass, without waiting for it."""

    def __init__(self, model: "Transformer", ids: list[int], salt: str) -> None:
        super().__init__(ids)
        self.run, self.salt, self._model = model.new_run(ids, salt), salt, model
        self.run.is_writing = True

    def append(self, token_id: int) -> None:
        super().append(token_id)
        self.run.ids.append(token_id)
        if len(self) <= self._model.max_model_len:
            self._model.batcher.add(self.run)


class Window(NamedTuple):
    """Tokens that are read together. The hidden states of the last few predict the `targets`."""

    ids: Ids
    targets: Ids


class Transformer(SubwordModel):
    max_model_len: int

    def __init__(self, folder: Path) -> None:
        config = read_config(folder)
        with ExitStack() as open_files:
            weights = Weights(folder, open_files)
            self.network = ARCHITECTURES[config.get("model_type")](config, weights)
            self._parameters = weights.finish()
        super().__init__(folder, self.network.embed_tokens.outputs)
        self.max_model_len = self.network.max_positions
        self.attention_heads = self.network.num_layers * self.network.heads
        self.word_vectors = TokenVectors(self.network.embed_tokens, self.tokenizer)
        self.batcher = Batcher(self.network)
        self.prefix_cache = PrefixCache(PREFIX_CACHE_MEGABYTES)
        # The hidden states of texts that `prefill` has read, by salt and ids.
        self._prefilled: Cache[tuple[str, Ids], list[Array]] = Cache(PREFILLED_MEGABYTES)

    # Writing

    def context(self, prompt: Encoding) -> Context:
        return Context(self, super().context(prompt), prompt.cache_salt)

    def distribution(self, context: list[int]) -> Distribution:
        shown = tuple(context[-SHOWN_CONTEXT:])
        if not isinstance(context, Context) or context != context.run.ids:  # made by hand
            context = Context(self, context, "")
        if not context:
            # A transformer needs a token to start from. This one is not kept, so that a text is
            # read the same way whether it was generated, scored or sent as a prompt.
            context = Context(self, [self.start_id], "")
        run = context.run
        self._check_length(len(context))
        # An echoed prompt has been read already. Its KV cache is filled only if the run goes on.
        if not run.hidden and (hidden := self._prefilled.get((context.salt, tuple(context)))):
            return Logits(next(self._logits(hidden[-1:])), shown)
        self.batcher.finish(run)
        assert run.logits is not None
        return Logits(_finite(run.logits), shown)

    def new_run(self, ids: Sequence[int], salt: str) -> Run:
        return Run(list(ids), salt, self.network.new_caches(), self.prefix_cache)

    # Scoring. All the tokens are known, so they are read many at a time, like a prompt.

    def teacher_force(
        self, prompt: Encoding, text: Encoding
    ) -> Iterator[tuple[Distribution | None, float]]:
        if self._starts_with_bos(prompt, text):
            yield None, 0.0
        salt = prompt.cache_salt or text.cache_salt
        for ids, targets in self._windows(prompt, text):
            hidden = self._prefilled.get((salt, ids)) or self._read([ids], salt).hidden
            first = len(ids) - len(targets)
            for at, logits in enumerate(self._logits(hidden[first:]), first):
                dist = Logits(logits, ids[max(at + 1 - SHOWN_CONTEXT, 0) : at + 1])
                yield dist, dist.entry(targets[at - first])[1]

    def logprobs(self, prompt: Encoding, texts: Sequence[Encoding]) -> list[Floats]:
        def logprob(dist: Distribution | None, token: int) -> float:
            return dist.entry(token)[1] if dist else 0.0

        return [np.array(each) for each in self.measure_steps(prompt, texts, logprob)]

    def measure_steps(
        self,
        prompt: Encoding,
        texts: Sequence[Encoding],
        measure: Callable[[Distribution | None, int], T],
    ) -> list[list[T]]:
        """`measure(distribution, token)` for each token of each text, with the texts packed."""
        found: list[list[Any]] = [
            [measure(None, text.ids.item(0))] if self._starts_with_bos(prompt, text) else []
            for text in texts
        ]
        for group in self._groups(prompt, texts):
            pack = self._read([window.ids for _, window in group], prompt.cache_salt)
            # Texts that share an opening share its logits too, so go by row and not by text.
            wanted = defaultdict[int, list[tuple[int, int, int]]](list)
            for number, (ids, targets) in group:
                for row, target in zip(pack.rows[ids][-len(targets) :], targets, strict=True):
                    wanted[row].append((number, len(found[number]), target))
                    found[number].append(None)
            all_logits = self._logits([pack.hidden[row] for row in wanted])
            for places, logits in zip(wanted.values(), all_logits, strict=True):
                dist = Logits(logits, ())
                for number, step, target in places:
                    found[number][step] = measure(dist, target)
        return found

    def prefill(self, prompts: Sequence[Encoding]) -> None:
        """Read as many as fit one pack, and keep their hidden states for the calls that follow."""
        texts, room = list[Ids](), PACK_TOKENS
        for prompt in prompts:
            if 0 < len(prompt.ids) <= min(room, self.max_model_len):
                room -= len(prompt.ids)
                texts += [window.ids for window in self._windows(NO_PROMPT, prompt)]  # to echo it
                texts.append(tuple(prompt.ids.tolist()))  # to draw the token after it
        if texts and len(prompts) > 1:
            salt = prompts[0].cache_salt
            pack = self._read(texts, salt)
            for text, rows in pack.rows.items():
                hidden = [pack.hidden[row] for row in rows]
                self._prefilled.put((salt, text), hidden, len(rows) * hidden[0].nbytes)

    def _starts_with_bos(self, prompt: Encoding, text: Encoding) -> bool:
        """The start token is given, and never predicted."""
        return not len(prompt.ids) and text.ids[:1].tolist() == [self.tokenizer.bos_id]

    def _windows(self, prompt: Encoding, text: Encoding) -> Iterator[Window]:
        """A text that is longer than the context is read in windows that overlap by half.

        If it opens with the start token, so does each window.
        """
        ids: Ids = (*prompt.ids.tolist(), *text.ids.tolist())
        if ids and not len(prompt.ids) and not self._starts_with_bos(prompt, text):
            yield Window((self.start_id,), ids[:1])
        start_token = ids[:1] if ids[:1] in [(self.start_id,), (self.tokenizer.bos_id,)] else ()
        length = self.max_model_len
        done = max(len(prompt.ids), 1)  # the tokens before this one need no more predicting
        while done < len(ids):
            first = 0 if done <= length else done - max(length // 2, 1)
            lead = start_token if first else ()
            read = lead + ids[first + len(lead) : min(first + length, len(ids) - 1)]
            end = first + len(read) + 1
            yield Window(read, ids[done:end])
            done = end

    def _groups(
        self, prompt: Encoding, texts: Sequence[Encoding]
    ) -> Iterator[list[tuple[int, Window]]]:
        """Every text's windows, with the text's number, in groups that are read together."""
        group, size = [], 0
        for number, text in enumerate(texts):
            for window in self._windows(prompt, text):
                group.append((number, window))
                size += len(window.targets) + len(window.ids) // 64  # a shared prompt costs little
                if size >= PACK_TOKENS:
                    yield group
                    group, size = [], 0
        if group:
            yield group

    def _read(self, texts: Sequence[Ids], salt: str) -> Pack:
        """The whole blocks that all texts share go through the prefix cache."""
        shared = shared_length(min(texts), max(texts))
        opening = self.new_run(texts[0][: shared // BLOCK * BLOCK], salt)
        self.batcher.finish(opening)
        pack = Pack(opening, texts)
        self.batcher.finish(pack)
        return pack

    def _logits(self, hidden: Sequence[Array]) -> Iterator[Array]:
        for start in range(0, len(hidden), LOGIT_ROWS):
            check_cancelled()
            rows = np.stack(hidden[start : start + LOGIT_ROWS])
            yield from map(_finite, self.network.logits(rows))

    # Looking inside

    def inspect(self, prompt: Encoding) -> tuple[list[int], Array, list[Logits]]:
        """The ids, the last one's attention as (layers, heads, all), and the logit lens."""
        run = self.new_run(super().context(prompt) or [self.start_id], prompt.cache_salt)
        run.inspection = seen = Inspection()
        self._check_length(len(run.ids))
        self.batcher.finish(run)
        attention = np.stack([each[:, : len(run.ids)] for each in seen.attention.values()])
        # The logit lens reads a layer's hidden state as if that layer were the last.
        lens = [Logits(each, ()) for each in self._logits(list(seen.hidden.values()))]
        return run.ids, attention, lens

    # Serving

    def warm_up(self, workers: int) -> None:
        helpers.count = threads_for_each(workers) - 1

    def cached_tokens(self, prompt: Encoding) -> int:
        hashes = block_hashes(prompt.ids[:-1].tolist(), prompt.cache_salt)
        return BLOCK * len(list(takewhile(self.prefix_cache.get, hashes)))

    def kv_cache_bytes(self, tokens: int) -> int:
        network = self.network
        keys_and_values = 2 * network.num_layers * network.kv_heads * network.head_dim
        hidden: int = network.embed_tokens.inputs
        return 4 * (tokens + SPARE_BLOCKS * BLOCK) * (keys_and_values + hidden)

    def facts(self) -> Facts:
        return super().facts() | {
            "kind": "transformer",
            "parameters": self._parameters,
            "layers": self.network.num_layers,
            "max_model_len": self.max_model_len,
        }

    def _check_length(self, length: int) -> None:
        if length > self.max_model_len:
            message = f"This model reads at most {self.max_model_len:,} tokens, not {length:,}."
            raise NextwordError(message, code="context_length_exceeded")


def read_config(folder: Path) -> Config:
    config = Config(read_json(folder / "config.json"))
    if (kind := str(config.get("model_type"))) not in ARCHITECTURES:
        raise invalid_model(
            f"This model's architecture is {quote(kind)}, and nextword computes only "
            f"{', '.join(ARCHITECTURES)}. To serve it, write a Python file with a function "
            "logits(ids) that calls another library, and name that file as the model.",
            "unsupported_model",
        )
    config.expect("quantization_config", None)
    return config


def _finite(logits: Array) -> Array:
    if not np.isfinite(logits).all():
        raise invalid_model("The model gave a logit that is not finite. It may be damaged.")
    return logits
