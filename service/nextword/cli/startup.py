"""From `serve`'s options to a running application."""

import gc
import socket
import sys
from pathlib import Path
from typing import Any

import click

from nextword import __version__
from nextword.api.app import create_app
from nextword.api.http.context import Service
from nextword.api.monitoring.metrics import Metrics
from nextword.cli.common import printable, start_blas_threads
from nextword.engine.limits import Limits
from nextword.errors import quote
from nextword.models.catalog import BUNDLED, DEFAULT_CHAT_MODEL, Catalog
from nextword.models.specs import locate
from nextword.simulation.ledger import Ledger
from nextword.simulation.scenario import Scenario, read_scenario
from nextword.simulation.simulator import Simulator

# A thread doing heavy work hands Python back this soon to the one that answers requests.
THREAD_SWITCH_SECONDS = 0.0005


def start(options: dict[str, Any], listener: socket.socket, scratch: Path) -> None:
    scenario = _scenario(options)
    service = Service(
        _catalog(options),
        Limits(*(options[name] for name in Limits._fields)),
        Metrics(scratch / "metrics"),
        scenario and Simulator(scenario, Ledger(scratch / "ledger.sqlite")),
        options["seed"],
    )
    if scenario:
        service.catalog.set_aliases(scenario.aliases)
    app = create_app(
        service,
        api_key=options["api_key"],
        cors_origins=options["cors_origin"],
        access_log=options["access_log"],
        for_testing=options["testing"],
    )
    _announce(listener, service.catalog, has_key=bool(options["api_key"]))

    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    gc.freeze()  # or the collector would touch, and so copy, what the workers share
    if options["server"] == "gunicorn":
        from nextword.cli.servers import gunicorn

        gunicorn.serve(app, listener, options, service.forget_worker)
    else:
        from nextword.cli.servers import waitress

        waitress.serve(app, listener, options)


def _catalog(options: dict[str, Any]) -> Catalog:
    """A fault in a folder's file is only reported, but a model asked for by name has to load."""
    named = [locate(spec) for spec in dict.fromkeys(options["models"])]
    for name, path, _ in named:
        click.Path(exists=True).convert(path, None, None)
        if [each.name for each in named].count(name) > 1:
            raise click.UsageError(f"Two --model options give a model called {quote(name)}.")
    catalog = Catalog([BUNDLED, *options["tables"]], named)
    models = [catalog.entry(each.name).get() for each in named]
    if any(model.is_costly for model in models):
        start_blas_threads(options["workers"])
    return catalog


def _scenario(options: dict[str, Any]) -> Scenario | None:
    scenario = Scenario() if options["testing"] else None
    if options["scenario"]:
        from nextword.simulation.scenario_file import load_scenario

        scenario = load_scenario(options["scenario"])
    if pace := {key: options[key] for key in ("ttft_ms", "itl_ms") if options[key] is not None}:
        scenario = read_scenario({"latency": pace}, scenario)
    return scenario


def _announce(listener: socket.socket, catalog: Catalog, has_key: bool) -> None:
    address, port = listener.getsockname()[:2]
    elsewhere = " and every other address" if address in ("0.0.0.0", "::") else ""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    key = ' -H "Authorization: Bearer $NEXTWORD_API_KEY"' if has_key else ""
    example = f"curl {url}/generate{key} -d '{{\"seed\": 0}}'"
    if sys.platform == "win32":
        example = f"irm {url}/generate -Method Post -Body '{{\"seed\": 0}}'"

    entries = catalog.entries().values()
    chat_models = (each.name for each in entries if each.model and each.model.chat_template)
    click.echo(
        f"nextword {__version__} is listening on {url}{elsewhere}\n"
        f"  Try:        {example}\n"
        f"  Playground: {url}/   API reference: {url}/docs\n"
        f"  OpenAI:     OPENAI_BASE_URL={url}/models/{next(chat_models, DEFAULT_CHAT_MODEL)}/v1\n"
        f"  Models:     {', '.join(entry.name for entry in entries if entry.model)}"
    )
    for entry in entries:
        if entry.is_invalid:
            problem = entry.findings[0]["message"]
            click.echo(printable(f"Not serving {entry.name}: {problem}"), err=True)
