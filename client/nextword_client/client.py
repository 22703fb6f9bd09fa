"""One method for each route. All checking and all arithmetic happen on the server."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self, TypedDict, Unpack, overload
from urllib.parse import quote

import requests

from nextword_client.errors import api_error, translated
from nextword_client.parsing import build
from nextword_client.results import (
    Analysis,
    Appended,
    Arpa,
    Converted,
    Decoded,
    Generation,
    Inspection,
    ModelInfo,
    Report,
    Score,
    Scores,
    Vectors,
)
from nextword_client.stream import Stream
from nextword_client.tables import (
    Distribution,
    Pairs,
    RowLike,
    Table,
    TableLike,
    table_from_dataframe,
)

DEFAULT_URL = "http://127.0.0.1:8000"
DEFAULT_TIMEOUT = 60.0
MAX_QUERY_LENGTH = 1500


class Source(TypedDict, total=False):
    """Which model: one that the server has, or a table sent along."""

    model: str | None
    table: TableLike | None


class Filters(TypedDict, total=False):
    decoding: Literal["sample", "greedy"]
    temperature: float | None
    top_k: int | None
    top_p: float | None
    min_p: float | None


class DecodeOptions(Filters, total=False):
    logits: RowLike | None  # in place of a distribution


class PromptOptions(Source, total=False):
    messages: Sequence[Mapping[str, str]] | None  # a chat, in place of a prompt


class GenerateOptions(PromptOptions, Filters, total=False):
    frequency_penalty: float | None
    presence_penalty: float | None
    repetition_penalty: float | None
    seed: int | None
    max_tokens: int | None
    min_tokens: int | None
    ignore_eos: bool
    stop: str | Sequence[str] | None
    trace: bool
    cache_salt: str | None


class ScoreOptions(Source, total=False):
    prompt: str
    bos: bool
    eos: bool | None
    words: bool
    cache_salt: str | None


class AnalyzeOptions(Source, total=False):
    max_tokens: int | None
    runs: int | None


class TrainOptions(TypedDict, total=False):
    tokenizer: str | None
    order: int | None
    smoothing: Literal["none", "add-k", "kneser-ney"] | None
    k: float | None


class ConvertOptions(Source, total=False):
    csv: str | None  # the text of a CSV or TSV file, in place of a model or a table
    normalize: bool
    matrix: bool
    decimal_comma: bool


class Client:
    """The URL and key default to NEXTWORD_URL and NEXTWORD_API_KEY. Connections are reused."""

    def __init__(
        self,
        url: str | None = None,
        *,
        api_key: str | None = None,
        timeout: float | None = DEFAULT_TIMEOUT,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        url = (url or os.environ.get("NEXTWORD_URL") or DEFAULT_URL).rstrip("/")
        self.url = url if "://" in url else f"http://{url}"
        self.timeout = timeout
        self._session = session = requests.Session()
        session.headers.update({"Content-Type": "application/json", **(headers or {})})
        if api_key := api_key or os.environ.get("NEXTWORD_API_KEY"):
            session.headers["Authorization"] = f"Bearer {api_key}"
        # Read proxy and certificate settings now: doing so for each request costs more than it.
        found = session.merge_environment_settings(self.url, {}, None, None, None)
        session.proxies, session.verify = found["proxies"], found["verify"]
        session.trust_env = False

    def generate(self, prompt: str = "", **options: Unpack[GenerateOptions]) -> Generation:
        return build(Generation, self._call("/generate", {"prompt": prompt or None, **options}))

    def stream(self, prompt: str = "", **options: Unpack[GenerateOptions]) -> Stream:
        """Generate, and get each token as it is made. A bad request raises here, at once."""
        body = {"prompt": prompt or None, **options, "stream": True}
        return Stream(self._send("/generate", body))

    def score(
        self,
        text: str | None = None,
        *,
        tokens: Sequence[str] | None = None,
        **options: Unpack[ScoreOptions],
    ) -> Score:
        reply = self._call("/score", {"text": text, "tokens": tokens, **options})
        return build(Score, reply | {"text": text})

    def score_many(self, texts: Sequence[str], **options: Unpack[ScoreOptions]) -> Scores:
        reply = self._call("/score", {"texts": texts, **options})
        for text, result in zip(texts, reply["results"], strict=True):
            result["text"] = text
        return build(Scores, reply)

    def inspect(
        self,
        prompt: str = "",
        *,
        model: str,
        messages: Sequence[Mapping[str, str]] | None = None,
        context: Sequence[str] | None = None,
        top: int | None = None,
    ) -> Inspection:
        """What each layer of a transformer does at the prompt's last token."""
        text = {"prompt": prompt or None, "messages": messages, "context": context}
        return build(Inspection, self._call("/inspect", {"model": model, "top": top, **text}))

    def validate(self, table: TableLike | None = None, *, model: str | None = None) -> Report:
        return build(Report, self._call("/validate", {"table": table, "model": model}))

    def analyze(self, **options: Unpack[AnalyzeOptions]) -> Analysis:
        """Exactly how long a table's texts are, beside the same figures from seeded runs."""
        return build(Analysis, self._call("/analyze", options))

    @overload
    def train(self, text: str, *, tokenizer: str | None = None) -> Table: ...

    @overload
    def train(self, text: str, **options: Unpack[TrainOptions]) -> Table | Arpa: ...

    def train(self, text: str, **options: Unpack[TrainOptions]) -> Table | Arpa:
        """A text's model, to pass as `table=`. Unsmoothed bigrams are a table, and others ARPA."""
        reply = self._call("/train", {"text": text, **options})
        return Arpa(reply["arpa"]) if "arpa" in reply else Table(reply["table"])

    def similar(self, word: str, *, model: str | None = None, top: int | None = None) -> Pairs:
        """The words that a network finds most like this one, each with its cosine."""
        reply = self._call("/similar", {"word": word, "model": model, "top": top})
        return build(Pairs, reply["similar"])

    def vectors(self, model: str, words: Iterable[str] | None = None) -> Vectors:
        """A network's vectors for these words, or else for its commonest."""
        path = f"/models/{quote(model, safe='')}/vectors"
        if words is None:
            return Vectors(self._call(path)["vectors"])
        queries: list[str] = []  # a server takes a URL of only a few thousand characters
        for word in [words] if isinstance(words, str) else words:
            if not queries or len(queries[-1]) > MAX_QUERY_LENGTH:
                queries.append("")
            queries[-1] += f"&word={quote(word, safe='')}"
        replies = (self._call(f"{path}?{query[1:]}") for query in queries)
        return Vectors(pair for reply in replies for pair in reply["vectors"])

    def convert(self, **options: Unpack[ConvertOptions]) -> Converted:
        """From a spreadsheet's text to a table, or back. `normalize` makes counts probabilities."""
        return build(Converted, self._call("/convert", options))

    def models(self) -> list[ModelInfo]:
        return build(list[ModelInfo], self._call("/models")["models"])

    def model(self, name: str) -> ModelInfo:
        return build(ModelInfo, self._call(f"/models/{quote(name, safe='')}"))

    def health(self) -> dict[str, str]:
        return build(dict[str, str], self._call("/health"))

    def tokenize(self, prompt: str = "", **options: Unpack[PromptOptions]) -> list[str]:
        """Stage 1: a prompt's context."""
        reply = self._call("/stages/tokenize", {"prompt": prompt or None, **options})
        return build(list[str], reply["context"])

    def distribution(
        self, context: Sequence[str], *, top: int | None = None, **source: Unpack[Source]
    ) -> Distribution:
        """Stage 2: what may follow, in ruler order. `top` asks for only the likeliest few."""
        body = {"context": context, **source} | ({} if top is None else {"top": top})
        reply = self._call("/stages/distribution", body)
        dist = Distribution(reply["distribution"])
        dist.context, dist.withheld = reply["context"], reply.get("withheld", 0.0)
        dist.logits = dict(reply["logits"]) if reply.get("logits") else None
        return dist

    @overload
    def decode(
        self,
        distribution: RowLike | None = None,
        u: float | None = None,
        *,
        trace: Literal[False] = False,
        **options: Unpack[DecodeOptions],
    ) -> str: ...

    @overload
    def decode(
        self,
        distribution: RowLike | None = None,
        u: float | None = None,
        *,
        trace: Literal[True],
        **options: Unpack[DecodeOptions],
    ) -> Decoded: ...

    def decode(
        self,
        distribution: RowLike | None = None,
        u: float | None = None,
        *,
        trace: bool = False,
        **options: Unpack[DecodeOptions],
    ) -> str | Decoded:
        """Stage 3: the token that the draw `u` lands on. `trace` adds the reshaped distribution."""
        body: dict[str, Any] = {"distribution": distribution, "u": u, **options}
        for name in ("distribution", "logits"):
            if hasattr(body.get(name), "items"):  # a dict, or a pandas Series
                body[name] = list(body[name].items())
        decoded = build(Decoded, self._call("/stages/decode", body))
        return decoded if trace else decoded.token

    def append(self, context: Sequence[str], token: str, **source: Unpack[Source]) -> Appended:
        """Stage 4: the longer context, and whether the token is one that stops this model."""
        reply = self._call("/stages/append", {"context": context, "token": token, **source})
        return build(Appended, reply)

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _call(self, path: str, body: Mapping[str, object] | None = None) -> Any:
        __tracebackhide__ = True  # a notebook then shows an error without these inner lines
        response = self._send(path, body)
        reply = self._read(response)
        if reply is None:
            raise api_error(response, None)
        return reply

    def _send(self, path: str, body: Mapping[str, object] | None) -> requests.Response:
        __tracebackhide__ = True
        method, data = ("GET", None) if body is None else ("POST", json.dumps(body, default=_plain))
        with translated(self.url):
            response = self._session.request(
                method, self.url + path, data=data, timeout=self.timeout, stream=True
            )
        if not response.ok:
            raise api_error(response, self._read(response))
        return response

    def _read(self, response: requests.Response) -> Any:
        with translated(self.url):
            content = response.content
        try:
            return json.loads(content)
        except ValueError:
            return None


def _plain(value: Any) -> object:
    """Let NumPy's numbers and arrays through, as labs are full of them, and DataFrames too."""
    if hasattr(value, "itertuples"):
        return table_from_dataframe(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"A {type(value).__name__} cannot be sent as JSON.")
