"""Each provider's variables, as its own package and the frameworks read them, and its hosts."""

from collections.abc import Mapping
from typing import NamedTuple

DUMMY_KEY = "nextword-dummy-key"


class Provider(NamedTuple):
    hosts: tuple[str, ...]  # patterns for HOST:PORT
    url_variables: Mapping[str, str]  # each with the path that follows the model's URL in it
    key_variables: tuple[str, ...]
    settings: Mapping[str, str | None] = {}  # None unsets one

    def variables(self, model_url: str, api_key: str | None) -> dict[str, str | None]:
        urls = {name: model_url + path for name, path in self.url_variables.items()}
        return {**urls, **dict.fromkeys(self.key_variables, api_key or DUMMY_KEY), **self.settings}


OPENAI = Provider(
    hosts=("api.openai.com:*", "*.api.openai.com:*"),
    url_variables={"OPENAI_BASE_URL": "/v1", "OPENAI_API_BASE": "/v1"},
    key_variables=("OPENAI_API_KEY",),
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
    url_variables={"AZURE_OPENAI_ENDPOINT": "", "AZURE_API_BASE": ""},
    key_variables=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    settings={
        **dict.fromkeys(("OPENAI_API_VERSION", "AZURE_API_VERSION"), "2025-04-01-preview"),
        **dict.fromkeys(("AZURE_OPENAI_AD_TOKEN", "AZURE_AD_TOKEN")),
        "OPENAI_API_BASE": None,  # LangChain's Azure classes refuse to start beside it
    },
)
ANTHROPIC = Provider(
    hosts=("api.anthropic.com:*",),
    url_variables={"ANTHROPIC_BASE_URL": "", "ANTHROPIC_API_URL": "", "ANTHROPIC_API_BASE": ""},
    key_variables=("ANTHROPIC_API_KEY",),
    settings={"ANTHROPIC_AUTH_TOKEN": None},
)
GEMINI = Provider(
    hosts=("generativelanguage.googleapis.com:*",),
    url_variables={"GOOGLE_GEMINI_BASE_URL": "", "GEMINI_API_BASE": "/v1beta"},
    key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    # With either of these, google-genai would call Vertex AI instead.
    settings=dict.fromkeys(("GOOGLE_GENAI_USE_VERTEXAI", "GOOGLE_GENAI_USE_ENTERPRISE")),
)
OLLAMA = Provider(
    hosts=("ollama.com:*", "localhost:11434"),
    url_variables={"OLLAMA_HOST": "", "OLLAMA_API_BASE": "", "OLLAMA_BASE_URL": "/v1"},
    key_variables=("OLLAMA_API_KEY",),
)
PROVIDERS = (OPENAI, AZURE, ANTHROPIC, GEMINI, OLLAMA)
