"""A transformer's tokenizer, whose tokens are pieces of UTF-8 and may hold half a character.

The `tokenizers` library finds the ids. This file shows each token to a reader, turns a stream of
them back into text, and keeps a special token apart from text that only looks like one.
"""

import codecs
import os
import re
import secrets
import sys
from array import array
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import llguidance
import numpy as np
import tokenizers

from nextword.errors import NextwordError, quote
from nextword.json_text import Json
from nextword.loop.tokenizer import Encoding
from nextword.models.transformer.checkpoint import invalid_model, read_json, reading

MAX_CHARACTERS = 2**20  # the library needs over a hundred bytes of memory for each
PART_CHARACTERS = 2**16  # of a file, which may be longer
WORD_END = re.compile(r"[^\W\d_](?=[\s.,。、])")  # a place that no token spans

# We encode one text at a time, and the library's threads would not survive the workers' fork.
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


class SubwordTokenizer:
    name = "subword"
    is_subword = True
    unk_id: int | None = None  # any text can be written in bytes

    def __init__(
        self,
        path: Path,
        settings: Json,
        vocab_size: int | None,
        stop_ids: list[int],
        start_ids: list[int],
    ) -> None:
        with reading(path):
            source = path.read_text("utf-8")
            self._library = _parse(source)
        if not self._library.get_vocab_size(with_added_tokens=False):
            raise invalid_model(f"{path} has no vocabulary.")
        vocab_size = vocab_size or self._library.get_vocab_size()
        if self._library.get_vocab_size() > vocab_size:
            raise invalid_model(f"{path} has more tokens than config.json's vocab_size.")

        older_file = read_json(path.with_name("special_tokens_map.json"), required=False)
        self.named_tokens = _named_tokens(older_file) | _named_tokens(settings)
        self.special_tokens: Mapping[str, str | None] = {
            name: self.named_tokens.get(name) for name in ("bos_token", "eos_token", "unk_token")
        }
        bos_id, eos_id, _ = (
            self._library.token_to_id(each or "") for each in self.special_tokens.values()
        )
        self.stop_ids = [each for each in dict.fromkeys([eos_id, *stop_ids]) if each is not None]
        if not self.stop_ids:
            raise invalid_model("The model names no eos_token, so nothing would end a reply.")
        self.start_id = next(
            each for each in (*start_ids, bos_id, *self.stop_ids) if each is not None
        )

        # llguidance knows each token's bytes, however the file writes them.
        with reading(path):
            self.for_grammars = llguidance.LLTokenizer(source, vocab_size, self.stop_ids)
        added = self._library.get_added_tokens_decoder()
        special = {token_id: token for token_id, token in added.items() if token.special}
        self._special_ids = set(special).union(self.stop_ids)
        token_bytes = [self.for_grammars.decode_bytes([each]) for each in range(vocab_size)]
        self.utf8 = [
            b"" if at in self._special_ids else each for at, each in enumerate(token_bytes)
        ]
        self.first_bytes = np.array([each[0] if each else 0 for each in self.utf8], np.uint8)
        self._ids = _name_tokens(token_bytes)
        self.tokens: Sequence[str] = sorted(self._ids, key=self._ids.__getitem__)
        self.special = SpecialTokens(self._library, special)

        # Llama 2's tokenizer, unlike SmolLM2's, puts <s> and a space in front of every text.
        self.prefix: list[int] = self._library.encode("").ids[:1]
        self.bos_id = self.prefix[0] if self.prefix else None
        self.adds_space = any(self.utf8[each].startswith(b" ") for each in self._find_ids("a", 1))

    def tokenize(self, text: str, limit: int) -> list[str]:
        return self.encode_marked(text, self.special.mark(text), limit).tokens

    def encode(self, text: str, limit: int) -> Encoding:
        """A raw prompt, in which a special token may be typed, as in vLLM."""
        ids = self._find_ids(self.special.mark(text), limit)
        return self._encoding(text, self._with_prefix(ids))

    def encode_marked(self, text: str, marked: str, limit: int) -> Encoding:
        """A text whose special tokens the caller has picked out, with `special.mark`."""
        return self._encoding(text, self._find_ids(marked, limit))

    def with_start(self, prompt: Encoding) -> Encoding:
        ids = prompt.ids.tolist()
        has_start = self.prefix or ids[:1] == [self.start_id]
        return prompt if has_start else self._encoding(prompt.text, [self.start_id, *ids])

    def encode_after(self, prompt: Encoding, eos: bool) -> Callable[[str, int], Encoding]:
        def encode(text: str, limit: int) -> Encoding:
            ids = self._continue(text, limit, is_first=not prompt.text)
            if eos and not set(ids[-1:]).intersection(self.stop_ids):
                ids.append(self.stop_ids[0])
            return self._encoding(text, ids if prompt.tokens else self._with_prefix(ids))

        return encode

    def encode_document(self, text: str) -> Encoding:
        """Read in parts, so that the library's memory stays small however long the text is."""
        ids, start = array("q"), 0
        while start < len(text):
            word_end = WORD_END.search(text, start + PART_CHARACTERS, start + 2 * PART_CHARACTERS)
            end = word_end.end() if word_end else start + 2 * PART_CHARACTERS
            part = self._continue(text[start:end], sys.maxsize, is_first=not start)
            ids.extend(part if start else self._with_prefix(part))
            start = end
        return self._encoding(text, ids)

    def encode_reply(self, text: str, limit: int) -> Encoding:
        return self._encoding(text, [*self._find_ids(text, limit), self.stop_ids[0]])

    def from_tokens(self, tokens: list[str]) -> Encoding:
        for token in tokens:
            if token not in self._ids:
                message = f"{quote(token)} is not a token of this model. Check its leading space."
                raise NextwordError(message, code="unknown_token")
        return self.from_ids([self._ids[token] for token in tokens])

    def from_ids(self, ids: list[int]) -> Encoding:
        pieces = zip(ids, Detokenizer(self, at_start=True).add(ids), strict=True)
        text = "".join(
            piece + self.tokens[each] if each in self._special_ids else piece
            for each, piece in pieces
        )
        return self._encoding(text, ids)

    def pieces(self, encoding: Encoding) -> list[str]:
        """What the tokenizer put in, such as a stop token or a space, is no piece of the text."""
        ids, pieces, at = encoding.ids.tolist(), list[str](), 0
        for each, piece in zip(ids, Detokenizer(self).add(ids), strict=True):
            is_inner = 0 < len(pieces) < len(ids) - 1  # it puts tokens in only at either end
            if each in self._special_ids and (
                is_inner or encoding.text.startswith(self.tokens[each], at)
            ):
                piece = self.tokens[each]
            elif self.adds_space and not encoding.text.startswith(piece, at):
                piece = piece.removeprefix(" ")
            pieces.append(piece)
            at += len(piece)
        return pieces

    def detokenizer(self, prompt: Encoding) -> "Detokenizer":
        detokenizer = Detokenizer(self, at_start=True)
        detokenizer.add(prompt.ids[-3:].tolist())  # a prompt of ids may end inside a character
        return detokenizer

    def dropped_bits(self, encoding: Encoding) -> float:
        return 0.0

    def _with_prefix(self, ids: list[int]) -> list[int]:
        return ids if ids[:1] == self.prefix else self.prefix + ids

    def _encoding(self, text: str, ids: Sequence[int]) -> Encoding:
        return Encoding(text, np.array(ids, np.int64), [self.tokens[each] for each in ids])

    def _continue(self, text: str, limit: int, is_first: bool) -> list[int]:
        # A new line in front keeps the tokenizer from adding a space in the middle of a text.
        lead = "\n" if self.adds_space and not is_first else ""
        skipped = len(self._find_ids(lead, 2)) if lead else 0
        return self._find_ids(lead + self.special.mark(text), limit + skipped)[skipped:]

    def _find_ids(self, marked: str, limit: int) -> list[int]:
        """Reads ever longer starts of a long text, to stop soon after `limit` tokens."""
        size = 8 * (limit + 8)
        while True:
            size = min(size, MAX_CHARACTERS)
            # Only the batch form lets other threads run meanwhile.
            [found] = self._library.encode_batch_fast([marked[:size]], add_special_tokens=False)
            if size >= len(marked) or len(found) > limit + 8:  # the cut may have split a word
                return self.special.real_ids(found.ids)
            if size == MAX_CHARACTERS:
                message = f"This model's tokenizer reads at most {MAX_CHARACTERS:,} characters."
                raise NextwordError(message, code="context_length_exceeded")
            size *= 2


class SpecialTokens:
    """Keeps `<|im_end|>` in a chat template, which ends a turn, apart from the same in a message.

    The library is told to read every special token as plain text. Each gets a second name that
    nobody can guess, and only where we have written that name does its id come out.
    """

    def __init__(self, library: tokenizers.Tokenizer, tokens: Mapping[int, tokenizers.AddedToken]):
        self._secret = secrets.token_hex(8)
        self._marks = {token.content: f"<{self._secret}{at}>" for at, token in tokens.items()}
        self._escapes = {token.content: f"[{self._secret}{at}]" for at, token in tokens.items()}
        self._unescapes = {escape: name for name, escape in self._escapes.items()}
        self._names = re.compile(_any_of(sorted(self._marks)) if tokens else "(?!)")
        self._escaped = re.compile(rf"\[{self._secret}\d+\]")

        library.encode_special_tokens = True
        library.add_tokens(
            [
                tokenizers.AddedToken(
                    self._marks[each.content],
                    lstrip=each.lstrip,
                    rstrip=each.rstrip,
                    normalized=False,
                )
                for each in tokens.values()
            ]
        )
        self._ids = {
            library.token_to_id(self._marks[each.content]): at for at, each in tokens.items()
        }

    def mark(self, text: str) -> str:
        """Make the special tokens in a text count as such."""
        return self._replace(self._names, self._marks, text)

    def escape(self, text: str) -> str:
        """Hide the special tokens in a text from `mark`."""
        return self._replace(self._names, self._escapes, text)

    def unescape(self, text: str) -> str:
        return self._replace(self._escaped, self._unescapes, text)

    def real_ids(self, ids: list[int]) -> list[int]:
        return [self._ids.get(each, each) for each in ids]

    def _replace(self, pattern: re.Pattern[str], table: dict[str, str], text: str) -> str:
        return pattern.sub(lambda match: table[match[0]], text)


class Detokenizer:
    """Holds back the first bytes of a character until a later token brings the rest.

    "あ" is the bytes E3 81 82. If it comes as <0xE3><0x81> and <0x82>, they add "" and "あ".
    """

    def __init__(self, tokenizer: SubwordTokenizer, at_start: bool = False) -> None:
        self._utf8 = tokenizer.utf8
        self._drops_space = at_start and tokenizer.adds_space
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def add(self, ids: Sequence[int], tokens: Sequence[str] = ()) -> list[str]:
        pieces = []
        for token_id in ids:
            pieces.append(self._decoder.decode(self.peek(token_id)))
            self._drops_space &= not self._utf8[token_id]
        return pieces

    def peek(self, token_id: int) -> bytes:
        utf8 = self._utf8[token_id]
        return utf8.removeprefix(b" ") if self._drops_space else utf8


def _any_of(names: list[str]) -> str:
    """A pattern for the longest of some sorted names. <s> and <sep> give <s(?:>|ep>).

    A plain list of a thousand names would try each of them at every "<" of a text.
    """
    shared = os.path.commonprefix(names)  # noqa: RUF071 (these are not paths)
    groups = groupby((name.removeprefix(shared) for name in names), key=lambda rest: rest[:1])
    branches = [_any_of(list(rests)) for first, rests in groups if first]
    may_end = "?" if shared in names else ""
    return re.escape(shared) + (f"(?:{'|'.join(branches)}){may_end}" if branches else "")


def _parse(source: str) -> tokenizers.Tokenizer:
    try:
        library = tokenizers.Tokenizer.from_str(source)
    except Exception as error:  # it raises nothing more exact
        raise ValueError(error) from None
    library.no_padding()
    library.no_truncation()
    return library


def _named_tokens(settings: Json) -> dict[str, str]:
    """eos_token, pad_token and the like. Each is a string, or an object with its content."""
    named = {}
    for name, value in settings.items():
        match value:
            case str(content) | {"content": str(content)} if name.endswith("_token"):
                named[name] = content
    return named


def _name_tokens(token_bytes: list[bytes]) -> dict[str, int]:
    """Each token is shown as its text, or else as its bytes, or else as its id: never two alike."""
    ids: dict[str, int] = {}
    # Backwards, because a vocabulary with both puts the byte <0x41> before the letter "A".
    for token_id, utf8 in reversed(list(enumerate(token_bytes))):
        name = utf8.decode(errors="replace")
        if name.encode() != utf8 or name in ids:
            name = "".join(f"<0x{byte:02X}>" for byte in utf8)
        if not name or name in ids:
            name = f"<token_id:{token_id}>"
        ids[name] = token_id
    return ids
