"""What all of Anthropic's routes share: its paths and its headers."""

from datetime import UTC, datetime, timedelta

from nextword.api.anthropic.errors import AnthropicErrorReply, error_reply
from nextword.api.http.routing import Provider
from nextword.simulation.rate_limit import Allowances


def rate_limit_headers(allowances: Allowances) -> dict[str, str]:
    """A reset is the time at which the allowance will be whole again."""
    headers = {}
    for kind, (limit, remaining, seconds) in allowances.items():
        reset = datetime.now(UTC) + timedelta(seconds=seconds, microseconds=999_999)  # rounded up
        headers[f"anthropic-ratelimit-{kind}-limit"] = str(limit)
        headers[f"anthropic-ratelimit-{kind}-remaining"] = str(remaining)
        headers[f"anthropic-ratelimit-{kind}-reset"] = f"{reset:%Y-%m-%dT%H:%M:%SZ}"
    return headers


ANTHROPIC = Provider(
    error_reply,
    key_header="x-api-key",
    prefixes=("/v1/messages",),
    marker_header="anthropic-version",
    id_header="request-id",
    rate_limit_headers=rate_limit_headers,
    error_schema=AnthropicErrorReply,
)
