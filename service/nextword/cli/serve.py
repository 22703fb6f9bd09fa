"""nextword serve

The order here matters: take the port, set up gevent, and only then import the application, whose
modules make locks as they load.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from nextword.cli.numbers import Number, Seed
from nextword.engine.limits import Limits
from nextword.servers import listen

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

DEFAULTS = Limits()
POSITIVE = click.IntRange(1)


class ServeOption(click.Option):
    def resolve_envvar_value(self, ctx: click.Context) -> str | None:
        # Kubernetes and Docker's links tell of a service called nextword in NEXTWORD_PORT.
        value = super().resolve_envvar_value(ctx)
        return None if self.name == "port" and value and "://" in value else value


def option(flag: str, *names: str, **facts: Any) -> Decorator:
    """Every option is also an environment variable: --ttft-ms is NEXTWORD_TTFT_MS."""
    name = flag.split("/")[0].removeprefix("--").replace("-", "_").upper()
    return click.option(
        flag, *names, cls=ServeOption, envvar=f"NEXTWORD_{name}", show_envvar=True, **facts
    )


def limit(flag: str, name: str, meaning: str) -> Decorator:
    return option(flag, name, type=POSITIVE, default=getattr(DEFAULTS, name), help=meaning)


@click.command("serve")
@option("--host", default="127.0.0.1", help="0.0.0.0 listens on every address.")
@option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes any free port.")
@option("--workers", type=click.IntRange(1, 256), default=1, help="Processes; each uses one core.")
@option(
    "--tables",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    multiple=True,
    help="A folder of models, beside the bundled ones.",
)
@option(
    "--model",
    "models",
    multiple=True,
    metavar="SPEC",
    help="One more model: a file, FILE.py, a Hugging Face folder or hf:OWNER/NAME. Repeatable.",
)
@option("--seed", type=Seed(), help="For requests that bring none.")
@option(
    "--server",
    type=click.Choice(["gunicorn", "waitress"]),
    default="waitress" if sys.platform == "win32" else "gunicorn",
)
@option("--scenario", type=click.Path(path_type=Path), help="YAML; reloaded when saved.")
@option("--ttft-ms", type=Number(0), help="Time to the first token.")
@option("--itl-ms", type=Number(0), help="Time between tokens.")
@option("--api-key", help="Ask for this bearer token.")
@option("--cors-origin", multiple=True, metavar="URL", help="Let pages from here call the API.")
@option("--testing", is_flag=True, help="Add /testing and /scopes/ID/, for tests.")
@option("--access-log/--no-access-log", default=True)
@option("--client-timeout", type=Number(0.1, 3600), default=30.0, help="Seconds without progress.")
@option("--graceful-timeout", type=click.IntRange(0), default=30, help="Seconds after SIGTERM.")
@option(
    "--max-body-bytes",
    "body_bytes",
    type=POSITIVE,
    show_default="2 MiB, and 32 MiB on the providers' routes",
    help="Of a request.",
)
@limit("--max-prompt-tokens", "prompt_tokens", "Read in one request.")
@limit("--max-tokens", "tokens", "The largest max_tokens.")
@limit("--max-n", "choices", "Choices in one request.")
@limit("--max-total-tokens", "total_tokens", "Generated in one request.")
@limit("--max-alternatives", "alternatives", "Listed in one request's traces and top logprobs.")
@limit("--max-texts", "texts", "In one /score.")
@limit("--max-running", "running", "Requests that a worker runs on a slow model at once.")
@limit("--max-waiting", "waiting", "Requests in line for it. The next gets a 429.")
@limit("--max-kv-cache-bytes", "kv_cache_bytes", "For the running requests of a transformer.")
def command(**options: Any) -> None:
    """Start the server, with the playground at / and the API reference at /docs."""
    options["provider_body_bytes"] = options["body_bytes"] or DEFAULTS.provider_body_bytes
    options["body_bytes"] = options["body_bytes"] or DEFAULTS.body_bytes
    if options["workers"] > 1 and (options["testing"] or options["server"] == "waitress"):
        raise click.UsageError("--testing and waitress each run one worker. Leave out --workers.")
    if options["server"] == "gunicorn":
        if sys.platform == "win32":
            raise click.UsageError("gunicorn does not run on Windows. Use --server waitress.")
        from gevent import monkey

        # gevent's subprocesses work only on the main thread, and a user's model runs on another.
        monkey.patch_all(os=False, signal=False, subprocess=False)

    listener = listen(options["host"], options["port"], "--port ")
    from nextword.cli.startup import start

    start(options, listener)
