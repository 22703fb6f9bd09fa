"""What a Hugging Face folder holds besides weights: a tokenizer, a chat template, stop tokens."""

from pathlib import Path

from nextword.loop.model import Model
from nextword.loop.tokenizer import Encoding
from nextword.models.transformer.chat_template import read_chat_template
from nextword.models.transformer.checkpoint import invalid_model, read_json
from nextword.models.transformer.grammar import GuidanceGrammars
from nextword.models.transformer.tokenizer import SubwordTokenizer
from nextword.models.vocabulary import START

SHOWN_CONTEXT = 8  # the model looks at every token, but a trace lists only the last few


class SubwordModel(Model):
    """The base of our transformer, and of a user's network that gives `logits(ids)`."""

    default_max_tokens = 512
    runs_in_thread = True
    tokenizer: SubwordTokenizer

    def __init__(self, folder: Path, vocab_size: int | None) -> None:
        settings = read_json(folder / "tokenizer_config.json", required=False)
        stop_ids = _read_token_ids(folder, "eos_token_id", vocab_size)
        start_ids = _read_token_ids(folder, "bos_token_id", vocab_size)
        path = folder / "tokenizer.json"
        self.tokenizer = SubwordTokenizer(path, settings, vocab_size, stop_ids, start_ids)
        self.chat_template = template = read_chat_template(folder, settings, self.tokenizer)
        self.grammars = GuidanceGrammars(self.tokenizer, template.call_format)
        self.stop_ids = frozenset(self.tokenizer.stop_ids)
        self.start_id = self.tokenizer.start_id  # stands in for an empty prompt

    def context(self, prompt: Encoding) -> list[int]:
        return prompt.ids.tolist() or list(self.tokenizer.prefix)

    def read_context(self, tokens: list[str]) -> list[int]:
        # The lesson's contexts start with `<s>`, which many vocabularies do not have.
        lacks_start = tokens[:1] == [START] and START not in self.tokenizer.tokens
        return super().read_context(tokens[lacks_start:])


def _read_token_ids(folder: Path, name: str, vocab_size: int | None) -> list[int]:
    """The ids under a name such as eos_token_id, which may be one or a list."""
    ids = []
    for file in ("generation_config.json", "config.json"):
        found = read_json(folder / file, required=False).get(name)
        ids += found if isinstance(found, list) else [] if found is None else [found]
    if not all(type(each) is int and 0 <= each < (vocab_size or each + 1) for each in ids):
        raise invalid_model(f"The model's {name} is not in its vocabulary.")
    return ids
