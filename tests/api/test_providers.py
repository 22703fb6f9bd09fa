"""What holds for all the providers' protocols alike."""

import json

import pytest
from jsonschema import Draft202012Validator
from ruamel.yaml import YAML

from tests.helpers import HELLO, Server, eventually
from tests.tiny_llama import make_tiny_llama

KEY = "a-secret-key"
BEARER = {"Authorization": f"Bearer {KEY}"}
CITY = {
    "type": "object",
    "properties": {"city": {"enum": ["Oslo", "Åre", "Rome"]}},
    "required": ["city"],
    "additionalProperties": False,
}
FUNCTION = {"name": "get_weather", "description": "The weather now.", "parameters": CITY}
SYSTEM, QUESTION, ANSWER, ARGUMENTS = "Be brief.", "Weather?", "Sunny", '{"city":"Åre"}'
OPENING = [*HELLO, {"role": "assistant", "content": "Hi."}, {"role": "user", "content": QUESTION}]


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    """A server with a key, and with a transformer beside the bundled models."""
    folder = make_tiny_llama(tmp_path_factory.mktemp("models") / "llama")
    with Server("--testing", "--model", folder, api_key=KEY) as server:
        yield server


def post(server, path, body):
    response = server.post(path, body, headers=BEARER)
    assert response.status_code == 200, response.text
    return response.json()


# Each of these gives the reply's text or its call's arguments, and the two counts of tokens.


def openai_chat(server, model, seed, tools, answered, path="/v1/chat/completions"):
    call = {
        "id": "a",
        "type": "function",
        "function": {"name": "get_weather", "arguments": ARGUMENTS},
    }
    rest = [
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "a", "content": ANSWER},
    ]
    messages = [{"role": "system", "content": SYSTEM}, *OPENING, *rest * answered]
    body = {"model": model, "messages": messages, "seed": seed, "max_tokens": 60}
    offer = {"tools": [{"type": "function", "function": FUNCTION}]} if tools else {}
    reply = post(server, path, body | offer)
    message, usage = reply["choices"][0]["message"], reply["usage"]
    calls = [json.loads(each["function"]["arguments"]) for each in message.get("tool_calls", ())]
    return calls or message["content"], usage["prompt_tokens"], usage["completion_tokens"]


def azure_chat(server, model, *rest):
    path = f"/openai/deployments/{model}/chat/completions?api-version=2024-10-21"
    return openai_chat(server, model, *rest, path=path)


def openai_responses(server, model, seed, tools, answered):
    rest = [
        {"type": "function_call", "call_id": "a", "name": "get_weather", "arguments": ARGUMENTS},
        {"type": "function_call_output", "call_id": "a", "output": ANSWER},
    ]
    body = {
        "model": model,
        "instructions": SYSTEM,
        "input": OPENING + rest * answered,
        "seed": seed,
    }
    offer = {"tools": [{"type": "function", **FUNCTION}]} if tools else {}
    reply = post(server, "/v1/responses", body | offer | {"max_output_tokens": 60})
    (item,), usage = reply["output"], reply["usage"]
    said = item["content"][0]["text"] if "content" in item else [json.loads(item["arguments"])]
    return said, usage["input_tokens"], usage["output_tokens"]


def anthropic(server, model, seed, tools, answered):
    call = {"type": "tool_use", "id": "a", "name": "get_weather", "input": json.loads(ARGUMENTS)}
    result = {"type": "tool_result", "tool_use_id": "a", "content": ANSWER}
    rest = [{"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
    body = {"model": model, "system": SYSTEM, "messages": OPENING + rest * answered, "seed": seed}
    tool = {"name": "get_weather", "description": FUNCTION["description"], "input_schema": CITY}
    reply = post(server, "/v1/messages", body | {"max_tokens": 60, "tools": [tool] * tools})
    (block,), usage = reply["content"], reply["usage"]
    read = usage["input_tokens"] + usage["cache_read_input_tokens"]
    return block.get("text") or [block["input"]], read, usage["output_tokens"]


def ollama(server, model, seed, tools, answered):
    call = {"id": "a", "function": {"name": "get_weather", "arguments": json.loads(ARGUMENTS)}}
    rest = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": ANSWER}]
    messages = [{"role": "system", "content": SYSTEM}, *OPENING, *rest * answered]
    body = {"model": model, "messages": messages, "options": {"seed": seed, "num_predict": 60}}
    offer = {"tools": [{"type": "function", "function": FUNCTION}] * tools, "stream": False}
    reply = post(server, "/api/chat", body | offer)
    calls = [each["function"]["arguments"] for each in reply["message"].get("tool_calls", ())]
    return calls or reply["message"]["content"], reply["prompt_eval_count"], reply["eval_count"]


@pytest.mark.parametrize("model", ["toy", "assistant", "animals", "llama"])
@pytest.mark.parametrize(("tools", "answered"), [(False, False), (True, False), (True, True)])
def test_one_conversation_and_seed_give_one_reply(keyed, model, tools, answered):
    expected = openai_chat(keyed, model, 7, tools, answered)
    for provider in azure_chat, openai_responses, anthropic, ollama:
        assert provider(keyed, model, 7, tools, answered) == expected, provider.__name__
    assert expected[0]


def test_a_transformer_that_fills_its_context(keyed):
    def ask(words, **more):
        messages = [{"role": "user", "content": " the" * words}]
        return {"model": "llama", "messages": messages, "ignore_eos": True, **more}

    spare = 1024 - post(keyed, "/v1/messages/count_tokens", ask(1000))["input_tokens"]
    for cap, reason in (spare, "max_tokens"), (spare + 1, "model_context_window_exceeded"):
        assert post(keyed, "/v1/messages", ask(1000, max_tokens=cap))["stop_reason"] == reason
    assert post(keyed, "/v1/messages/count_tokens", ask(2000))["input_tokens"] > 2000
    refused = keyed.post("/v1/messages", ask(2000, max_tokens=1), headers=BEARER)
    assert refused.json()["error"]["message"].endswith("> 1024 maximum")


def test_ollama_describes_a_transformer_and_remembers_its_conversation(keyed):
    info = post(keyed, "/api/show", {"model": "llama:latest"})["model_info"]
    assert info["transformer.context_length"] == 1024 and info["general.parameter_count"] > 1000
    asked = {"model": "llama", "prompt": QUESTION, "stream": False, "options": {"num_predict": 5}}
    first = post(keyed, "/api/generate", asked)
    second = post(keyed, "/api/generate", asked | {"context": first["context"]})
    assert second["prompt_eval_count"] > first["prompt_eval_count"] + 5


@pytest.mark.parametrize(
    ("path", "header", "error"),
    [
        ("/v1/messages", {"x-api-key": KEY}, "authentication_error"),
        ("/v1/messages", BEARER, "authentication_error"),
        ("/api/chat", BEARER, "API key"),
    ],
)
def test_the_key_goes_in_each_protocols_own_header(keyed, path, header, error):
    body, wrong = {"model": "toy", "messages": HELLO, "max_tokens": 1}, dict.fromkeys(header, "no")
    refused = keyed.post(path, body, headers=wrong)
    assert refused.status_code == 401 and error in str(refused.json()["error"])
    accepted = keyed.post(path, body, headers=header)
    assert accepted.status_code == 200
    eventually(lambda: accepted.headers["X-Request-Id"] in keyed.log)
    assert KEY not in keyed.log + str(keyed.requests)


def test_anthropics_key_opens_its_list_of_models(keyed):
    headers = {"x-api-key": KEY, "anthropic-version": "2023-06-01"}
    assert keyed.get("/v1/models", headers=headers).json()["has_more"] is False


@pytest.mark.parametrize("path", ["/v1/messages", "/api/chat", "/api/generate"])
def test_requests_are_counted_in_the_metrics(scripted, path):
    scripted.set_rules([{"match": {"route": path}, "reply": {"tokens": 5}}])
    body = {"model": "paragraph", "messages": HELLO, "max_tokens": 9}
    body |= {"prompt": "Hello"} if path == "/api/generate" else {}
    scripted.ok(path, **body, stream=False)
    before = scripted.metric("generation_tokens_total", model_name="paragraph")
    scripted.post(path, body | {"stream": True})
    assert scripted.metric("generation_tokens_total", model_name="paragraph") == before + 5


def test_the_document_describes_their_replies_errors_and_streams(server):
    document = YAML(typ="safe").load(server.get("/openapi.yaml").text)

    def check(schema, response):
        Draft202012Validator({"components": document["components"], **schema}).validate(
            response.json()
        )

    checked = 0
    for path, methods in document["paths"].items():
        if not path.startswith(("/v1/messages", "/api/")):
            continue
        ((method, operation),) = methods.items()
        replies = operation["responses"]["200"]["content"]
        sent = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
        for example in sent.get("examples", {}).values() if method == "post" else [None]:
            response = server.post(path, example["value"]) if example else server.get(path)
            check(replies["application/json"]["schema"], response)
            if example:
                streamed = server.post(path, example["value"] | {"stream": True})
                assert streamed.headers["Content-Type"].partition(";")[0] in replies, path
            checked += 1
        if method == "post":
            name = operation["responses"]["default"]["$ref"].rpartition("/")[2]
            error = document["components"]["responses"][name]["content"]["application/json"]
            check(error["schema"], server.post(path, {}))
    assert checked == 11
    assert {"x-api-key": []} in document["paths"]["/v1/messages"]["post"]["security"]
