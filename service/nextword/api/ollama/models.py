"""The routes that front ends ask for first: the version, and the models."""

from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import Annotated, TypedDict

from flask import Response

from nextword.api.http.body import LenientSchema
from nextword.api.http.context import RequestContext, listed_models, max_prompt_tokens
from nextword.api.http.replies import JSON
from nextword.api.http.routing import Routes
from nextword.api.ollama.provider import LATEST, OLLAMA, json_line, load_model
from nextword.errors import NextwordError
from nextword.fields import MAX_NAME_LENGTH, text
from nextword.json_text import Json
from nextword.loop.model import Facts
from nextword.models.catalog import Entry
from nextword.models.formats import MODEL_FILE

routes = Routes("Ollama", OLLAMA)

# Front ends turn features on by this number, so it is that of the Ollama whose API this follows.
VERSION = "0.32.0"
# A script can think for any model. Each also embeds, but `ollama run` would then do nothing else.
CAPABILITIES = ["completion", "tools", "thinking"]
NEVER = datetime(2300, 1, 1, tzinfo=UTC)


class VersionReply(TypedDict):
    version: Annotated[str, "Of the Ollama whose API this follows."]


@routes.add("GET", "/api/version", reply=VersionReply)
def ollama_version(context: RequestContext) -> dict[str, object]:
    """Say which version of Ollama's API this is."""
    return {"version": VERSION}


class Tag(TypedDict):
    name: str
    model: str
    modified_at: str
    size: Annotated[int, "Of its files, in bytes."]
    digest: Annotated[str, "It changes when the model's file does."]
    details: Json
    capabilities: list[str]


class TagsReply(TypedDict):
    models: list[Tag]


@routes.add("GET", "/api/tags", reply=TagsReply)
def ollama_tags(context: RequestContext) -> dict[str, object]:
    """List the names that can be asked for."""
    return {"models": [_tag(*each) for each in listed_models(context).items()]}


@routes.add("GET", "/api/ps", reply=TagsReply)
def ollama_ps(context: RequestContext) -> dict[str, object]:
    """List the models that are loaded, which they stay."""
    running = [
        _tag(name, entry)
        | {"expires_at": NEVER, "size_vram": 0, "context_length": max_prompt_tokens(context, entry)}
        for name, entry in listed_models(context).items()
        if entry.model
    ]
    return {"models": running}


class ShowRequest(LenientSchema):
    model = text("With or without `:latest`.", MAX_NAME_LENGTH)
    name = text("The older word for `model`.", MAX_NAME_LENGTH)


class ShowReply(TypedDict):
    modified_at: str
    details: Json
    model_info: Annotated[Json, "Under GGUF's keys, such as `KIND.context_length`."]
    capabilities: list[str]
    template: str


@routes.add("POST", "/api/show", ShowRequest, ShowReply, {"assistant": {"model": "assistant"}})
def ollama_show(context: RequestContext) -> dict[str, object]:
    """Describe one model."""
    entry = _named_entry(context)
    about = entry.get().facts()
    kind = about["kind"]
    return {
        "modified_at": datetime.fromtimestamp(entry.modified_at, UTC),
        "details": _details(entry),
        "model_info": {
            "general.architecture": kind,
            "general.basename": context.requested_name,
            "general.parameter_count": _parameter_count(about),
            f"{kind}.context_length": max_prompt_tokens(context, entry),
            f"{kind}.vocab_size": about["vocabulary_size"],
        },
        "capabilities": CAPABILITIES,
        "template": "{{ .Prompt }}",  # what Ollama shows for a model that has no Go template
    }


class PullReply(TypedDict):
    status: str


@routes.add("POST", "/api/pull", ShowRequest, PullReply, {"toy": {"model": "toy"}})
def ollama_pull(context: RequestContext) -> Response:
    """Succeed if the model is served, as many programs pull one first. Nothing is downloaded."""
    _named_entry(context)
    # One line is both a whole reply and a stream.
    return Response(json_line({"status": "success"}), content_type=JSON)


def _named_entry(context: RequestContext) -> Entry:
    body = context.body
    body["model"] = body.get("model") or body.get("name")
    if not body["model"]:
        raise NextwordError("model is required", param="model")
    load_model(context)
    return context.provider_entry(body["model"])


def _tag(name: str, entry: Entry) -> dict[str, object]:
    tagged = name if ":" in name else name + LATEST
    return {
        "name": tagged,
        "model": tagged,
        "modified_at": datetime.fromtimestamp(entry.modified_at, UTC),
        "size": _size(entry.path) if entry.path else 0,
        "digest": sha256(repr(entry.sources or entry.revision).encode()).hexdigest(),
        "details": _details(entry),
        "capabilities": CAPABILITIES,
    }


def _size(path: Path) -> int:
    """Of a file, or of the files in a transformer's folder. One that has just gone has none."""
    try:
        return sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    except OSError:
        return 0


def _details(entry: Entry) -> dict[str, object]:
    """Blank while the model is loading."""
    about = entry.model.facts() if entry.model else None
    file = MODEL_FILE.fullmatch(entry.path.name) if entry.path else None
    return {
        "parent_model": "",
        "format": file[2] if file else "safetensors",
        "family": about["kind"] if about else "",
        "families": [about["kind"]] if about else [],
        "parameter_size": _abbreviate(_parameter_count(about)) if about else "",
        "quantization_level": "",
    }


def _parameter_count(about: Facts) -> int:
    """A table or an n-gram model has a probability for each of its n-grams."""
    return int(about.get("parameters") or sum(about.get("ngrams", ())))


def _abbreviate(count: int) -> str:
    """134,515,008 is "134.5M"."""
    for letter, unit in (("B", 1e9), ("M", 1e6), ("K", 1e3)):
        if count >= unit:
            return f"{count / unit:.1f}{letter}"
    return str(count)
