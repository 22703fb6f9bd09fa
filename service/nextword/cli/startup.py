"""From `serve`'s options to a running application."""

import gc
import socket
import sys
from collections.abc import Callable
from typing import Any, TextIO

import click

from nextword import __version__
from nextword.api.app import SIMULATED_ROUTES, create_app
from nextword.api.http.context import Service
from nextword.cli.common import printable
from nextword.engine.limits import Limits
from nextword.errors import quote
from nextword.models.catalog import Catalog
from nextword.models.specs import BUNDLED, locate
from nextword.servers import url_of
from nextword.simulation.scenario import Scenario, read_scenario

# Python runs one thread at a time. With a short turn, heavy work barely delays other requests.
THREAD_SWITCH_SECONDS = 0.0005


def start(options: dict[str, Any], listener: socket.socket) -> None:
    limits = Limits(*(options[name] for name in Limits._fields))
    # What a user's model prints goes to the log. Programs read our address from standard output.
    output, sys.stdout = sys.stdout, sys.stderr
    service = Service(_catalog(options), limits, options["seed"], simulated_routes=SIMULATED_ROUTES)
    app = create_app(
        service,
        reload_scenario=_start_scenario(options, service),
        api_key=options["api_key"],
        cors_origins=options["cors_origin"],
        access_log=options["access_log"],
        for_testing=options["testing"],
    )
    _announce(listener, service, bool(options["api_key"]), output)

    sys.setswitchinterval(THREAD_SWITCH_SECONDS)
    gc.freeze()  # or the collector would touch, and so copy, what the workers share
    if options["server"] == "gunicorn":
        from nextword.servers import gunicorn

        gunicorn.serve(app, listener, options, service.forget_worker)
    else:
        from nextword.servers.waitress import WaitressServer

        server = WaitressServer(app, listener, limits, options["client_timeout"])
        server.run_until_signal(options["graceful_timeout"])


def _catalog(options: dict[str, Any]) -> Catalog:
    named = [locate(spec) for spec in dict.fromkeys(options["models"])]
    for name, path, _ in named:
        click.Path(exists=True).convert(path, None, None)
        if [each.name for each in named].count(name) > 1:
            raise click.UsageError(f"Two --model options give a model called {quote(name)}.")
    return Catalog([BUNDLED, *options["tables"]], named, workers=options["workers"])


def _start_scenario(options: dict[str, Any], service: Service) -> Callable[[], None] | None:
    """If the scenario is in a file, this returns the function that reloads it."""
    pace = {key: options[key] for key in ("ttft_ms", "itl_ms") if options[key] is not None}

    def use(scenario: Scenario, version: str = "") -> None:
        service.use_scenario(read_scenario({"latency": pace}, scenario), version)

    if options["scenario"]:
        from nextword.simulation.scenario_file import ScenarioFile  # slow to import

        return ScenarioFile(options["scenario"], use).reload_if_changed
    if pace or options["testing"]:
        use(Scenario())
    return None


def _announce(listener: socket.socket, service: Service, has_key: bool, output: TextIO) -> None:
    url, is_open = url_of(listener), listener.getsockname()[0] in ("0.0.0.0", "::")
    elsewhere = " and every other address" if is_open else ""
    key = ' -H "Authorization: Bearer $NEXTWORD_API_KEY"' if has_key else ""
    example = f"curl {url}/generate{key} -d '{{\"seed\": 0}}'"
    if sys.platform == "win32":
        example = f"irm {url}/generate -Method Post -Body '{{\"seed\": 0}}'"

    entries = service.catalog.entries().values()
    click.echo(
        f"nextword {__version__} is listening on {url}{elsewhere}\n"
        f"  Try:        {example}\n"
        f"  Playground: {url}/   API reference: {url}/docs\n"
        f"  OpenAI:     OPENAI_BASE_URL={url}/models/{service.best_chat_model()}/v1\n"
        f"  Models:     {', '.join(entry.name for entry in entries if entry.model)}",
        output,
    )
    for entry in entries:
        if entry.is_invalid:
            problem = entry.findings[0]["message"]
            click.echo(printable(f"Not serving {entry.name}: {problem}"), err=True)
