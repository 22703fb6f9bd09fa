"""nextword from Python: load or train a model, and serve it with no terminal."""

import html
import os
import threading
from collections.abc import Iterable, Mapping
from io import TextIOBase
from os import PathLike, fspath
from pathlib import Path
from typing import Any, Self
from urllib.parse import quote as url_quote

from flask import Flask

from nextword.api import app
from nextword.api.http.body import RequestSchema, load_body
from nextword.api.http.context import Service
from nextword.errors import NextwordError, quote
from nextword.fields import choice, flag, integer, number
from nextword.files import naming_file, read_text
from nextword.loop.model import Model
from nextword.models import specs, training
from nextword.models.catalog import Catalog
from nextword.models.corpus import read_corpus
from nextword.models.function import FunctionModel
from nextword.models.neural.model import MAX_DIM, MAX_HIDDEN
from nextword.models.ngram.training import MAX_K, MIN_K, SMOOTHINGS
from nextword.models.specs import network_model
from nextword.models.tokenizers import TOKENIZERS
from nextword.servers import listen, url_of
from nextword.servers.waitress import WaitressServer

__all__ = ["FunctionModel", "create_app", "load", "network_model", "serve", "train"]

USUAL_PORT = 8000

Text = str | Path | TextIOBase
ModelOrSpec = Model | str | PathLike[str]


def load(spec: str | PathLike[str]) -> Model:
    """A bundled name, a model's file, a Python file, a Hugging Face folder, or hf:OWNER/NAME."""
    return specs.load(specs.locate(fspath(spec)).path)


class TrainOptions(RequestSchema):
    kind = choice("", list(training.OWN_OPTIONS), load_default="ngram")
    order, epochs, min_count, seed = integer(low=1), integer(low=1), integer(low=1), integer()
    smoothing, k = choice("", SMOOTHINGS), number("", MIN_K, MAX_K)
    tokenizer, lowercase = choice("", list(TOKENIZERS)), flag()
    dim, hidden = integer("", 1, MAX_DIM), integer("", 1, MAX_HIDDEN)


def train(text: Text | Iterable[Text], encoding: str = "utf-8", **options: Any) -> Model:
    """Train on a text, a `Path` or an open file, or on several, as `nextword train` does."""
    given = load_body(TrainOptions, options)
    training.check_options(given["kind"], given)
    if isinstance(text, str) and not any(map(str.isspace, text)) and os.path.isfile(text):  # noqa: PTH113
        raise NextwordError(
            f"{quote(text)} names a file. To train on it, pass Path({quote(text)})."
        )
    texts = [text] if isinstance(text, Text) else text
    reading = {
        name: given[name] for name in ("tokenizer", "lowercase", "min_count") if name in given
    }
    corpus = read_corpus((_read(each, encoding) for each in texts), **reading)
    if given["kind"] == "neural":
        return training.fit_network(corpus, training.network_options(given))
    return training.fit_counts(corpus, given)


def _read(text: object, encoding: str) -> str:
    if isinstance(text, Path):
        with naming_file(text):
            return read_text(text, encoding)
    if isinstance(text, TextIOBase):  # whole, as its lines may be wrapped in mid-sentence
        text = text.read()
    if not isinstance(text, str):
        advice = 'Join a list of words first, with " ".join(words).'
        raise NextwordError(f"A text is a string or a Path, not {type(text).__name__}. {advice}")
    return text.removeprefix("\ufeff")


def create_app(models: Mapping[str, ModelOrSpec] = {}) -> Flask:
    """The WSGI application, with these models or SPECs by name, beside the bundled ones."""
    if not isinstance(models, Mapping):
        raise NextwordError('Give each model a name, as in {"mine": model}.')
    objects, named = {}, []
    for name, model in models.items():
        if not isinstance(name, str) or not name or "/" in name:
            raise NextwordError(f"A model's name is a string with no slash, not {name!r}.")
        if isinstance(model, Model):
            objects[name] = model
        elif isinstance(model, str | PathLike):
            named.append(specs.locate(fspath(model))._replace(name=name))
        else:
            advice = "Wrap a function first: nextword.FunctionModel(predict, vocabulary)."
            raise NextwordError(f"{quote(name)} is not a model. {advice}")
    return app.create_app(Service(Catalog([specs.BUNDLED], named, objects)), access_log=False)


class Server:
    """A server on a thread of this process. It ends with `close`, a `with` block or the process."""

    def __init__(self, application: Flask, port: int) -> None:
        listener = listen("127.0.0.1", port, "port=")
        self.url, self.port = url_of(listener), listener.getsockname()[1]
        self._server = WaitressServer(application, listener)
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._server.stop(seconds=0)
        self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<nextword at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<a href="{html.escape(self.url)}/" target="_blank">Open the playground</a>'


_servers: dict[int | None, Server] = {}  # by the port that was asked for


def serve(models: Mapping[str, ModelOrSpec] = {}, port: int | None = None) -> Server:
    """Serve models in the background, beside the bundled ones.

    The default port is 8000, or a free one if that is taken. Serving again on the same port
    replaces the earlier server, so a cell can be run again. Port 0 is always a new, free one.
    """
    application = create_app(models)
    earlier = _servers.get(port) or next((s for s in _servers.values() if s.port == port), None)
    if earlier:
        earlier.close()
    try:
        server = Server(
            application, earlier.port if earlier else USUAL_PORT if port is None else port
        )
    except NextwordError:
        if port is not None:
            raise
        server = Server(application, 0)
    if port != 0:
        _servers[port] = server
    first = f"#model={url_quote(next(iter(models)))}" if models else ""
    print(f"nextword is listening on {server.url}\nPlayground: {server.url}/{first}")
    return server
