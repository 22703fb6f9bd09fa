"""Reading the items of a Responses conversation."""

from collections.abc import Iterator
from typing import Any

from nextword.api.http.validation import FieldError, field, objects, one_of
from nextword.api.openai.errors import unquoted, unsupported
from nextword.api.openai.messages import read_call, text_of
from nextword.engine.checks import UnansweredCallError, UnmatchedResultError, check_tool_results
from nextword.engine.request import Message
from nextword.errors import NextwordError
from nextword.json_text import Json

ROLES = ("assistant", "system", "developer", "user")
INPUT_PARTS = ("input_text", "input_image", "input_file", "input_audio", "input_video_reference")
ASSISTANT_PARTS = ("output_text", "refusal", *INPUT_PARTS)

CALLS = {"function_call": "function", "custom_tool_call": "custom"}
RESULTS = ("function_call_output", "custom_tool_call_output")
SEARCH = "tool_search_call"
OFFERS = ("additional_tools", "tool_search_output")  # these hold more tools
# The work of hosted tools, and the provider's own notes. They hold no text for the model.
SKIPPED = (
    *("apply_patch_call", "apply_patch_call_output", "clock_call", "clock_call_output"),
    *("code_interpreter_call", "compaction", "compaction_trigger", "computer_call"),
    *("computer_call_output", "configuration_update", "current_time_reminder", "file_search_call"),
    *("image_generation_call", "local_shell_call", "local_shell_call_output", "mcp_call"),
    *("mcp_approval_request", "mcp_approval_response", "mcp_list_tools", "program"),
    *("program_output", "reasoning", "reasoning_deadline", "shell_call", "shell_call_output"),
    *("tool_search_call", "video_metadata_call", "video_metadata_call_output", "video_read_call"),
    *("video_read_call_output", "web_search_call"),
)
ITEM_TYPES = ("message", *CALLS, *RESULTS, "item_reference", *OFFERS, *SKIPPED)


def parse_input(value: Any) -> list[Json]:
    """The items, each with its type, which the caller may leave out."""
    if isinstance(value, str):
        return [{"type": "message", "role": "user", "content": value}]
    if not isinstance(value, list):
        raise FieldError("type", "input", "one of a string or array of input items", value)
    return [_typed(item, path) for item, path in objects(value, "input")]


def _typed(item: Json, path: str) -> Json:
    if item.get("type") is None:
        is_reference = "id" in item and "role" not in item
        item = item | {"type": "item_reference" if is_reference else "message"}
    kind = one_of(item, "type", ITEM_TYPES, path)
    field(item, "id", str, path, required=kind == "item_reference")
    return item


def read_items(items: list[Json], earlier: int) -> list[Message]:
    """The first `earlier` items are a previous response's, so `input` begins after them."""
    turns = [list(_read_item(item, f"input[{at - earlier}]")) for at, item in enumerate(items)]
    # A result may have no call's id, or that of a search for tools, which needs no result.
    exempt = {"", *(str(each.get("call_id")) for each in items if each["type"] == SEARCH)}
    paired = [each for turn in turns for each in turn if each.call_id not in exempt]
    try:
        check_tool_results([paired], adjacent=False)
    except UnansweredCallError as error:
        message = f"No tool output found for function call {unquoted(error.call_ids[0])}."
        raise NextwordError(message, param="input") from None
    except UnmatchedResultError as error:
        call_id = unquoted(error.call_id)
        message = f"No tool call found for function call output with call_id {call_id}."
        raise NextwordError(message, param="input") from None
    return [message for turn in turns for message in turn]


def _read_item(item: Json, path: str) -> Iterator[Message]:
    kind = item["type"]
    if kind == "message":
        role = one_of(item, "role", ROLES, path)
        if item.get("tool_calls") is not None:
            param = f"{path}.tool_calls"
            message = f"Unknown parameter: '{param}'."
            raise NextwordError(message, code="unknown_parameter", param=param)
        part_types = ASSISTANT_PARTS if role == "assistant" else INPUT_PARTS
        yield Message(role, text_of(item, "content", part_types, path))
    elif kind in CALLS:
        yield read_call(item, CALLS[kind], field(item, "call_id", str, path), path)
    elif kind in RESULTS:
        call_id = field(item, "call_id", str, path, required=kind != "function_call_output") or ""
        yield Message("tool", text_of(item, "output", INPUT_PARTS, path), call_id=call_id)
    elif kind == "configuration_update":
        for key in ("tools", "text"):
            if item.get(key):
                raise unsupported(f"{path}.{key}", f"Send it as the request's own '{key}'.")
