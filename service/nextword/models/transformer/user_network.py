"""Anyone's network as a model: a Hugging Face tokenizer, and a function from ids to logits."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from nextword.loop.distribution import Distribution, Logits
from nextword.loop.model import Facts
from nextword.models.transformer.checkpoint import read_json
from nextword.models.transformer.subword import SHOWN_CONTEXT, SubwordModel
from nextword.models.user_code import MAX_RUNNING, call, model_error, show_call


class NetworkModel(SubwordModel):
    max_running = MAX_RUNNING

    def __init__(self, logits: Callable[[list[int]], Any], folder: Path) -> None:
        config = read_json(folder / "config.json", required=False)
        super().__init__(folder, config.get("vocab_size"))
        self.max_model_len = config.get("max_position_embeddings", config.get("n_positions"))
        self._logits = logits

    def distribution(self, context: list[int]) -> Distribution:
        # A scored file may be longer than the network's context.
        ids = context[-(self.max_model_len or 0) :] or [self.start_id]
        values, size = call(self._as_array, list(ids), "logits", ids), len(self.tokenizer.tokens)
        if values.shape != (size,):
            wanted = f"It must give {size:,} numbers, one for each token, for the last position."
            raise model_error(f"{show_call('logits', ids)} gave the shape {values.shape}. {wanted}")
        if not np.isfinite(values.max()):
            problem = "gave NaN or infinity, or minus infinity for every token."
            raise model_error(f"{show_call('logits', ids)} {problem}")
        return Logits(values, tuple(context[-SHOWN_CONTEXT:]))

    def facts(self) -> Facts:
        length = {"max_model_len": self.max_model_len} if self.max_model_len else {}
        return super().facts() | length

    def _as_array(self, ids: list[int]) -> np.ndarray:
        values = self._logits(ids)
        if hasattr(values, "detach"):  # a PyTorch tensor, which may have gradients or be on a GPU
            values = values.detach().float().cpu().numpy()
        return np.array(values, np.float32)
