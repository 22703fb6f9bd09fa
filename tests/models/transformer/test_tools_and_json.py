"""Tools and JSON on a model with a chat template, through a server."""

import json
from pathlib import Path
from typing import Literal

import jsonschema
import openai
import pydantic
import pytest

from tests.helpers import HELLO, Server
from tests.tiny_llama import CHATML, make_tiny_llama

CHAT = "/v1/chat/completions"
# A model that says what the user's message holds after "SAY", token by token, if it is allowed to.
PARROT = """
import numpy as np
from tokenizers import Tokenizer

tokenizer = {folder!r}
library = Tokenizer.from_file(tokenizer + "/tokenizer.json")
texts = [library.decode([each]) for each in range(library.get_vocab_size() + 3)]

def logits(ids):
    prompt, _, reply = library.decode(ids, False).rpartition("<|im_start|>assistant\\n")
    wanted = prompt.rpartition("SAY")[2].partition("END")[0]
    rest = wanted[len(reply):] if wanted.startswith(reply) else ""
    values = np.array([99 + len(t) if t and rest.startswith(t) else 0.0 for t in texts])
    values[2] = 50
    return values
"""


def template_that_writes(call):
    """ChatML, with a place for tools and with this way to write a call."""
    calls = "{% for each in message.tool_calls %}" + call + "{% endfor %}"
    calls = calls.replace("NAME", "{{ each.function.name }}")
    calls = calls.replace("ARGUMENTS", "{{ each.function.arguments | tojson }}")
    turn = "{{ message.content }}" + calls + "{{ '<|im_end|>\n' }}"
    return "{{ tools | tojson }}" + CHATML.replace(
        " + message.content + '<|im_end|>\n' }}", " }}" + turn
    )


CALLS = {
    "plain": '{"name": "NAME", "arguments": ARGUMENTS}',
    "qwen": '<tool_call>\n{"name": "NAME", "arguments": ARGUMENTS}\n</tool_call>',
    "llama": '{"name": "NAME", "parameters": ARGUMENTS}',
}


def holding(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


PET = holding(kind={"enum": ["cat", "dog"]}, name={"type": "string", "maxLength": 5})
NESTED = holding(pet={"$ref": "#/$defs/pet"}) | {"$defs": {"pet": PET}}
SCHEMAS = {"adopt": PET, "visit": NESTED, "rest": holding()}
TOOLS = [{"type": "function", "function": {"name": n, "parameters": s}} for n, s in SCHEMAS.items()]
TOM = '{"kind": "cat", "name": "Tom"}'


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root, options = tmp_path_factory.mktemp("parrots"), []
    for name, call in CALLS.items():
        template = CHATML if name == "plain" else template_that_writes(call)
        folder = make_tiny_llama(root / name, template=template, max_position_embeddings=2**17)
        (root / f"{name}.py").write_text(PARROT.format(folder=str(folder)))
        options += ["--model", root / f"{name}.py"]
    random = make_tiny_llama(root / "random", max_position_embeddings=4096)
    with Server(*options, "--model", random) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture(scope="module")
def sdk(served):
    with openai.OpenAI(base_url=f"{served.url}/v1", api_key="any", max_retries=0) as client:
        yield client


@pytest.fixture
def say(sdk):
    """The parrot's choice, which must be the same whole and streamed."""

    def say(text, model="plain", before=(), **options):
        messages = [*before, {"role": "user", "content": f"SAY{text}END"}]
        options |= {"model": model, "messages": messages, "seed": 0}
        [choice] = sdk.chat.completions.create(**options).choices
        deltas = [
            each.choices[0].delta for each in sdk.chat.completions.create(**options, stream=True)
        ]
        assert "".join(each.content or "" for each in deltas) == (choice.message.content or "")
        for call in choice.message.tool_calls or ():
            parts = [each.tool_calls[0].function for each in deltas[:-1]]
            assert parts[0].name == call.function.name
            assert "".join(each.arguments for each in parts) == call.function.arguments
        return choice

    return say


def call_of(name, arguments, model="plain"):
    return CALLS[model].replace("NAME", name).replace("ARGUMENTS", arguments)


def fitting(schema):
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}


@pytest.mark.parametrize("model", CALLS)
def test_a_call_is_written_in_the_templates_own_way(say, model):
    choice = say(call_of("adopt", TOM, model), model, tools=TOOLS, stop=["cat", "name"])
    [call] = choice.message.tool_calls
    assert (call.function.name, call.function.arguments) == ("adopt", TOM)
    assert (choice.finish_reason, choice.message.content) == ("tool_calls", None)


@pytest.mark.parametrize("model", CALLS)
@pytest.mark.parametrize("text", ["Paris.", '{"nation": 1}', "{", "<tool"])
def test_under_auto_it_may_answer_in_text(say, model, text):
    choice = say(text, model, tools=TOOLS)
    assert (choice.message.content, choice.message.tool_calls) == (text, None)
    assert choice.finish_reason == "stop"


def test_a_stop_string_or_the_cap_cuts_text(say):
    assert say('{"nation": 1}', tools=TOOLS, stop="nat").message.content == '{"'
    assert say("It is Paris.", tools=TOOLS, stop=" Par").message.content == "It is"
    assert say('{"name": "adopt', tools=TOOLS, max_tokens=1).message.content == '{"'


def test_a_call_once_begun_is_kept_valid(say):
    [call] = say(call_of("invented", "[]"), tools=TOOLS).message.tool_calls
    jsonschema.validate(json.loads(call.function.arguments), SCHEMAS[call.function.name])


def test_it_may_call_again_after_a_result(sdk):
    messages = [{"role": "user", "content": "Go."}]
    function = {"name": "rest", "arguments": "{}"}
    call = {"id": "1", "type": "function", "function": function}
    messages.append({"role": "assistant", "tool_calls": [call]})
    messages.append(
        {"role": "tool", "tool_call_id": "1", "content": f"SAY{call_of('rest', '{}')}END"}
    )
    [choice] = sdk.chat.completions.create(model="plain", messages=messages, tools=TOOLS).choices
    assert choice.message.tool_calls[0].function.name == "rest"


@pytest.mark.parametrize("wanted", [fitting(holding(name={})), {"type": "json_object"}])
def test_with_tools_and_a_format_it_chooses_between_a_call_and_json(say, wanted):
    before = [{"role": "system", "content": "Use JSON."}]
    options = {"tools": TOOLS, "response_format": wanted, "before": before}
    assert say('{"name": "adopted"}', **options).message.content == '{"name": "adopted"}'
    [call] = say(call_of("rest", '{"a": 1}'), **options).message.tool_calls
    assert call.function.arguments == "{}"


def test_a_required_call_is_any_of_the_tools(sdk):
    options = {"model": "random", "messages": HELLO, "tools": TOOLS, "tool_choice": "required"}
    choices = sdk.chat.completions.create(**options, seed=0, n=12, temperature=2).choices
    calls = [choice.message.tool_calls[0].function for choice in choices]
    assert {call.name for call in calls} == SCHEMAS.keys()
    for call in calls:
        jsonschema.validate(json.loads(call.arguments), SCHEMAS[call.name])
    [cut] = sdk.chat.completions.create(**options, max_tokens=2).choices
    assert (cut.finish_reason, cut.message.content, cut.message.tool_calls) == ("length", "", None)


def test_the_model_sees_the_schema(say):
    schema = {"enum": [1, 22, 333], "description": "SAY333END"}
    assert say("22", response_format=fitting(schema)).message.content == "333"


@pytest.mark.parametrize("digits", ["0." + "0" * 99, "1" * 99, "1e" + "9" * 99])
@pytest.mark.parametrize("rules", [{}, {"exclusiveMinimum": 0, "maximum": 1}])
def test_a_number_ends(say, digits, rules):
    schema = holding(n={"type": "number"} | rules)
    choice = say(f'{{"n": {digits}}}', response_format=fitting(schema))
    jsonschema.validate(json.loads(choice.message.content), schema)
    assert len(choice.message.content) < 45
    assert json.loads(choice.message.content)["n"] < 1e100


def test_digits_in_a_string_go_on(say):
    text = json.dumps({"n": '"' + "1" * 40})
    assert say(text, response_format=fitting(holding(n={}))).message.content == text


class Settings(pydantic.BaseModel):
    path: Path = pydantic.Field(json_schema_extra={"maxLength": 3})
    secret: pydantic.SecretStr = pydantic.Field(max_length=3)
    id: pydantic.UUID4
    data: bytes = pydantic.Field(json_schema_extra={"maxLength": 3})
    sizes: dict[Literal["s", "m"], bool]
    tags: set[Literal["a", "b"]]


def test_pydantics_types(sdk):
    wanted = fitting(Settings.model_json_schema())
    reply = sdk.chat.completions.create(
        model="random", messages=HELLO, response_format=wanted, n=3, seed=0
    )
    for choice in reply.choices:
        assert Settings.model_validate_json(choice.message.content).id.version == 4


@pytest.mark.parametrize(
    "schema",
    [
        NESTED,
        holding(eos={"enum": ["<|im_end|>"]}),
        holding(**{"<|im_start|>": {"const": "あ<s>"}}),
        {"oneOf": [{"type": "integer", "minimum": 0, "maximum": 8}, {"enum": [*range(1, 10)]}]},
        {"type": "number", "multipleOf": 0.5, "minimum": 0.1, "maximum": 0.9},
        {"type": "string", "pattern": r"^[\w\s-_]{3}\Z"},
        {"type": "string", "pattern": r"^(?=.*\d)[a-c\d]{3}$", "maxLength": 3},
        {
            "type": "object",
            "properties": {"a": {"const": 1}},
            "required": ["a", "b"],
            "additionalProperties": {"const": 2},
            "maxProperties": 2,
        },
        {"const": 2**53 + 1},
    ],
)
def test_json_fits_its_schema(sdk, schema):
    options = {"messages": HELLO, "response_format": fitting(schema), "n": 4, "seed": 0}
    schema = json.loads(json.dumps(schema).replace("s-_", "s_-"))  # as Python must have it
    for choice in sdk.chat.completions.create(model="random", **options).choices:
        jsonschema.validate(json.loads(choice.message.content), schema)


@pytest.mark.parametrize(
    "bounds", [{}, {"minimum": 0.3, "maximum": 0.3}, {"minimum": 0, "maximum": 1}]
)
def test_a_multiple_of_a_tenth(say, bounds):
    schema = {"type": "number", "multipleOf": 0.1} | bounds
    assert say("0.3", response_format=fitting(schema)).message.content == "0.3"


def test_a_valid_draft_is_kept_and_an_invalid_one_is_not(say):
    wanted = fitting({"type": "array", "items": {"type": "integer"}, "uniqueItems": True})
    assert say("[7, 8]", response_format=wanted).message.content == "[7, 8]"
    items = json.loads(say("[7, 7]", response_format=wanted).message.content)
    assert len(items) == len(set(items))


def test_json_with_no_schema_is_an_object_with_something_in_it(say):
    before = [{"role": "system", "content": "Use JSON."}]
    choice = say("{}", before=before, response_format={"type": "json_object"}, max_tokens=3)
    assert choice.message.content.startswith('{"')


def chain_of_references(length):
    links = {str(at): {"items": {"$ref": f"#/$defs/{at + 1}"}} for at in range(length)}
    return {"$ref": "#/$defs/0", "$defs": links | {str(length): {}}}


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        ({"type": "integer", "minimum": 3, "maximum": 1}, "is greater than maximum (1)."),
        ({"type": "string", "pattern": "^" + "a?" * 30000 + "$"}, "too long, deep or repetitive."),
        (chain_of_references(600), "over 1,000 subschemas."),
        ({"enum": [0] * 6000}, "past 5,000 values."),
    ],
)
def test_a_schema_that_cannot_be_compiled_is_an_error_before_the_stream(served, schema, reason):
    body = {"model": "plain", "messages": HELLO, "response_format": fitting(schema), "stream": True}
    error = served.error(CHAT, **body)
    assert (error["param"], error["message"][-len(reason) :]) == ("response_format", reason)


def test_a_grammar_that_gives_up_part_way_is_an_error(served):
    wanted = fitting({"type": "string", "pattern": "^" + "a?" * 999 + "$"})
    error = served.error(CHAT, model="random", messages=HELLO, response_format=wanted, seed=0)
    assert error["code"] == "unsupported_schema"


def test_a_repeated_key_does_not_count_towards_min_properties(say):
    schema = {"type": "object", "additionalProperties": {"type": "integer"}, "minProperties": 2}
    wanted = {"type": "json_schema", "json_schema": {"name": "x", "schema": schema}}
    choice = say('{"a": 1, "a": 2}', response_format=wanted)
    jsonschema.validate(json.loads(choice.message.content), schema)


def test_what_would_be_silently_misread_is_refused(served):
    begun = [*HELLO, {"role": "assistant", "content": '{"kind":'}]
    asked = {"model": "plain", "messages": begun, "continue_final_message": True}
    assert "cannot go on" in served.error(CHAT, **asked, guided_json=PET)["message"]
    error = served.error(CHAT, model="plain", messages=HELLO, add_generation_prompt=False)
    assert error["param"] == "add_generation_prompt"


def test_ollamas_context_keeps_the_system_prompt(served):
    asked = {"model": "plain", "stream": False}
    first = served.ok("/api/generate", **asked, system="SAYbananaEND", prompt="Hi")
    second = served.ok("/api/generate", **asked, context=first["context"], prompt="Again")
    assert first["response"] == second["response"] == "banana"
