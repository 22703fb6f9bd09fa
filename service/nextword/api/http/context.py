"""What a route is given: the server's models and limits, and the request being answered."""

import socket
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar
from wsgiref.types import WSGIEnvironment

from flask import Request

from nextword.api.http.store import Store
from nextword.api.monitoring.metrics import Metrics
from nextword.background import compute
from nextword.engine.limits import Limits
from nextword.engine.prompts import limits_for
from nextword.engine.scheduler import Queue
from nextword.errors import ModelNotFoundError, NextwordError, quote
from nextword.loop.model import Model
from nextword.loop.sampling import fresh_seed
from nextword.models.catalog import DEFAULT_CHAT_MODEL, DEFAULT_MODEL, Catalog, Entry
from nextword.models.formats.arpa_reader import parse_inline_arpa
from nextword.models.table.model import Table
from nextword.shared import SharedFile
from nextword.simulation.scenario import Scenario
from nextword.simulation.simulator import HEADERS, Simulator

T = TypeVar("T")

INLINE = "inline"  # the name reported for a table sent with the request
SCOPE_SERVICE = "nextword.service"  # in the environ of a request under --testing
SIMULATION_KEYS = {"HTTP_" + name.upper().replace("-", "_"): name for name in HEADERS}


@dataclass
class Service:
    """It is made before the workers are forked, so they share its queue, metrics and store.

    Under --testing each scope has a copy, with a simulator and a prompt cache of its own.
    """

    catalog: Catalog
    limits: Limits = field(default_factory=Limits)
    seed: int | None = None  # for requests that bring none
    simulator: Simulator | None = None
    simulated_routes: list[str] = field(default_factory=list)  # the paths that a rule may name
    aliases: Mapping[str, str] = field(default_factory=dict)
    counts: SharedFile = field(default_factory=SharedFile)  # the simulator's
    queue: Queue = field(default_factory=Queue)
    metrics: Metrics = field(default_factory=Metrics)
    store: Store = field(default_factory=Store)
    prompt_cache: SharedFile = field(default_factory=SharedFile)

    def use_scenario(
        self, scenario: Scenario, version: str = "", kind: Callable[..., Simulator] = Simulator
    ) -> None:
        """Check the names that only the server knows. A new version's counts start at zero."""
        for number, rule in enumerate(scenario.rules):
            if rule.match.route not in (None, *self.simulated_routes):
                routes = ", ".join(map(quote, self.simulated_routes))
                message = f"rules[{number}].match.route must be one of: {routes}."
                raise NextwordError(message, code="invalid_scenario")
        for alias, name in scenario.aliases.items():
            if self.catalog.find(name) is None:
                why = ModelNotFoundError(name, list(self.catalog.entries()))
                raise NextwordError(f"aliases.{alias}: {why}", code="invalid_scenario")
        unknown = [name for name in scenario.models if self.catalog.find(name) is None]
        self.aliases = {**dict.fromkeys(unknown, DEFAULT_CHAT_MODEL), **scenario.aliases}
        with self.counts.as_dict() as counts:
            if counts.get("version") != version:  # or another worker has got here first
                counts.clear()
                counts["version"] = version
        self.simulator = kind(scenario, self.counts, version)

    @property
    def provider_names(self) -> Sequence[str]:
        """If there are any, the only model names that the providers' routes accept."""
        return self.simulator.scenario.models if self.simulator else ()

    def best_chat_model(self) -> str:
        """One that reads the conversation, if any is served."""
        entries = self.catalog.entries().values()
        chatting = (each.name for each in entries if each.model and each.model.chat_template)
        return next(chatting, DEFAULT_CHAT_MODEL)

    def forget_worker(self, pid: int) -> None:
        """Free what a dead worker held."""
        self.metrics.forget_worker(pid)
        self.queue.forget_worker(pid)


@dataclass(slots=True)
class RequestContext:
    service: Service
    request: Request
    route: str
    size: int
    url_model: str | None  # the NAME of /models/NAME/...
    as_sent: dict[str, Any] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)  # checked, and with the defaults
    model_name: str = INLINE  # its name in the catalog, once `model` has been called
    deployment: str | None = None  # on Azure's paths, the name asked for, which may be empty
    simulation_headers: dict[str, str] = field(default_factory=dict)

    @property
    def requested_name(self) -> str:
        name: str = self.body.get("model", self.model_name)
        return name

    @property
    def prompt_cache(self) -> SharedFile:
        """Where a provider remembers the prompt prefixes that it has seen."""
        return self.service.prompt_cache

    def path_part(self, name: str) -> str:
        """What stands for <name> in the route's path. It is empty if the route has no such part."""
        part: str = (self.request.view_args or {}).get(name, "")
        return part

    def compute(self, job: Callable[[], T]) -> T:
        """Run work that grows with the body."""
        return compute(job, self.size)

    def find_model(self, name: str) -> Entry | None:
        """The model with this name or alias."""
        return self.service.catalog.find(self.service.aliases.get(name, name))

    def entry(self, name: str) -> Entry:
        if entry := self.find_model(name):
            return entry
        raise ModelNotFoundError(name, [*self.service.catalog.entries(), *self.service.aliases])

    def provider_entry(self, name: str) -> Entry:
        """The model that answers when a provider's client asks for this name."""
        self._check_provider_name(name)
        return self.entry(self.url_model or name)

    def _check_provider_name(self, name: str | None) -> None:
        if name and (names := self.service.provider_names) and name not in names:
            raise ModelNotFoundError(name, names)

    def model(self, default: str = DEFAULT_MODEL) -> Model:
        """The model that the request names or brings."""
        if "table" in self.body:
            if "model" in self.body:
                raise NextwordError("Send model or table, not both.", param="table")
            sent = self.body["table"]
            is_arpa = isinstance(sent, str) and "\\data\\" in sent
            return self.compute(lambda: parse_inline_arpa(sent) if is_arpa else Table(sent))
        entry = self.entry(self.url_model or self.body.get("model", default))
        self.model_name = entry.name
        return entry.get()

    def provider_model(self, base_path: str) -> Model:
        """As `model`, but with advice for a client that asks for a name such as gpt-4o."""
        self._check_provider_name(self.deployment or self.body.get("model"))
        try:
            return self.model(DEFAULT_CHAT_MODEL)
        except NextwordError as error:
            if error.status == 404 and self.url_model is None:
                url = f"{self.request.url_root}models/{self.service.best_chat_model()}{base_path}"
                error.message += f" To have any model name served, use the base URL {url}"
            raise

    def seed(self, sent: int | None) -> int:
        seed = self.service.seed if sent is None else sent
        return fresh_seed() if seed is None else seed

    def provider_seed(self, sent: int | None) -> int:
        """As in vLLM and Ollama, -1 asks for no seed."""
        return self.seed(None if sent == -1 else sent)

    def read_simulation_headers(self) -> None:
        environ = self.request.environ
        headers = {name: environ[key] for key, name in SIMULATION_KEYS.items() if key in environ}
        if headers and self.service.simulator is None:
            # Ignoring it would let a test of failure pass without any failure.
            name = next(iter(headers))
            message = f"{name} works only on a server started with --testing or --scenario."
            raise NextwordError(message, code="simulation_off", param=name)
        self.simulation_headers = headers


def caller_has_left(environ: WSGIEnvironment) -> bool:
    if "waitress.client_disconnected" in environ:
        return bool(environ["waitress.client_disconnected"]())
    connection: socket.socket | None = environ.get("gunicorn.socket")
    if connection is None:
        return False  # other WSGI servers do not say
    timeout = connection.gettimeout()
    connection.settimeout(0)
    try:
        return connection.recv(1, socket.MSG_PEEK) == b""
    except OSError as error:
        return not isinstance(error, BlockingIOError)
    finally:
        connection.settimeout(timeout)


def listed_models(context: RequestContext) -> dict[str, Entry]:
    """By name, aliases too. Under a model's URL, only that model's names.

    The default is first, as load testers take that one.
    """
    service, first = context.service, context.url_model or DEFAULT_CHAT_MODEL
    if service.provider_names:
        return {name: context.provider_entry(name) for name in service.provider_names}
    names = [*service.catalog.entries(), *service.aliases]
    if context.url_model:
        model = context.provider_entry(first).name
        names = [first, *(alias for alias, name in service.aliases.items() if name == model)]
    return {
        name: entry
        for name in sorted(names, key=lambda name: (name != first, name))
        if (entry := context.find_model(name)) and not entry.is_invalid
    }


def model_in_path(context: RequestContext) -> tuple[str, Entry]:
    """The name in /v1/models/ID, and its model. Under a model's URL, any name means that one."""
    name = context.path_part("id")
    return name, context.provider_entry(name)


def max_prompt_tokens(context: RequestContext, entry: Entry) -> int:
    """In tokens. A model that is still loading is not waited for."""
    limits = context.service.limits
    return (limits_for(entry.model, limits) if entry.model else limits).prompt_tokens
