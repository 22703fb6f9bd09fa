"""What chat and Responses both ask for: the assistant's next turn, with tools and a format."""

from collections.abc import Sequence
from functools import partial

from nextword.api.http.context import RequestContext
from nextword.api.openai.errors import unsupported
from nextword.api.openai.formats import OutputFormat
from nextword.api.openai.model_rules import check_mentions_json, rules_apply, schema_fault
from nextword.api.openai.tools import ONLY_HOSTED, OfferedTool, narrow_choice
from nextword.engine.checks import SchemaError, check_schemas
from nextword.engine.request import Request, ToolChoice
from nextword.errors import NextwordError


def with_tools_and_format(
    context: RequestContext, request: Request, offered: Sequence[OfferedTool], wanted: OutputFormat
) -> Request:
    """The request with these added, once they have passed the provider's checks."""
    if not offered and wanted.schema is None and "tool_choice" not in context.body:
        return request
    choice = narrow_choice(context.body.get("tool_choice", ToolChoice()), offered)
    if choice.mode == "required" and not offered and context.as_sent.get("tools"):
        raise unsupported("tool_choice", ONLY_HOSTED)
    tools = [each.tool for each in offered]
    request = request._replace(tools=tools, tool_choice=choice, schema=wanted.schema)
    try:
        check_schemas(request)
    except SchemaError as error:
        if error.tool is None:
            raise _invalid_format(wanted, error.reason) from None
        broken = next(each for each in offered if each.tool.name == error.tool)
        raise _invalid_tool(broken, error.reason) from None
    if rules_apply(context):
        context.compute(partial(_check_openai_schemas, offered, wanted))
        if wanted.type == "json_object":
            # Responses does not look for the word in its instructions.
            first = 1 if context.body.get("instructions") else 0
            check_mentions_json(
                (request.messages or ())[first:], is_chat="messages" in context.body
            )
    return request


def _check_openai_schemas(offered: Sequence[OfferedTool], wanted: OutputFormat) -> None:
    for each in offered:
        if fault := schema_fault(each.tool.parameters, each.strict):
            raise _invalid_tool(each, fault)
    if wanted.strict and (fault := schema_fault(wanted.schema or {}, strict=True)):
        raise _invalid_format(wanted, fault)


def _invalid_tool(offered: OfferedTool, reason: str) -> NextwordError:
    message = f"Invalid schema for function '{offered.tool.name}': {reason}"
    param = f"{offered.path}.parameters"
    return NextwordError(message, code="invalid_function_parameters", param=param)


def _invalid_format(wanted: OutputFormat, reason: str) -> NextwordError:
    message = f"Invalid schema for response_format '{wanted.name or wanted.type}': {reason}"
    return NextwordError(message, code="invalid_json_schema", param=wanted.param)
