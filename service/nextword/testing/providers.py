"""Each provider's variables, as its own package, LangChain and LiteLLM read them, and its hosts."""

from collections.abc import Mapping
from typing import NamedTuple

DUMMY_KEY = "nextword-dummy-key"


class Provider(NamedTuple):
    hosts: tuple[str, ...]  # patterns for HOST:PORT
    url_variables: tuple[str, ...]
    key_variables: tuple[str, ...]
    path: str = ""  # that its base URL has after a model's own
    settings: Mapping[str, str | None] = {}  # None unsets one

    def variables(self, model_url: str, api_key: str | None) -> dict[str, str | None]:
        urls = dict.fromkeys(self.url_variables, model_url + self.path)
        return {**urls, **dict.fromkeys(self.key_variables, api_key or DUMMY_KEY), **self.settings}


OPENAI = Provider(
    hosts=("api.openai.com:*", "*.api.openai.com:*"),
    url_variables=("OPENAI_BASE_URL", "OPENAI_API_BASE"),
    key_variables=("OPENAI_API_KEY",),
    path="/v1",
    # openai-agents sends its traces to OpenAI itself, whatever the base URL.
    settings={"OPENAI_AGENTS_DISABLE_TRACING": "true"},
)
AZURE = Provider(
    hosts=(
        *(f"*.openai.azure.{cloud}:*" for cloud in ("com", "us", "cn")),
        *(f"*.cognitiveservices.azure.{cloud}:*" for cloud in ("com", "us", "cn")),
        "*.services.ai.azure.com:*",
        "*.api.cognitive.microsoft.com:*",
    ),
    url_variables=("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"),
    key_variables=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    settings={
        **dict.fromkeys(("OPENAI_API_VERSION", "AZURE_API_VERSION"), "2025-04-01-preview"),
        **dict.fromkeys(("AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN")),
        "OPENAI_API_BASE": None,  # LangChain's Azure classes refuse to start beside it
    },
)
ANTHROPIC = Provider(
    hosts=("api.anthropic.com:*",),
    url_variables=("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"),
    key_variables=("ANTHROPIC_API_KEY",),
    settings={"ANTHROPIC_AUTH_TOKEN": None},
)
OLLAMA = Provider(
    hosts=("ollama.com:*", "localhost:11434"),
    url_variables=("OLLAMA_HOST", "OLLAMA_API_BASE"),
    key_variables=("OLLAMA_API_KEY",),
)
PROVIDERS = (OPENAI, AZURE, ANTHROPIC, OLLAMA)
