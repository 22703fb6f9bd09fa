"""Gemini's routes, through google-genai."""

import enum
import json
import math
from datetime import date

import pytest
from pydantic import BaseModel, Field

from tests.api.gemini.asking import MODEL, WEATHER, ask, call, model, path, result, said, user

CALLS = [{"name": "get_weather", "arguments": {"city": city}} for city in ("Oslo", "Rome")]
CALLED = [("get_weather", each["arguments"]) for each in CALLS]
THOUGHTS = {"include_thoughts": True}


@pytest.mark.parametrize(
    ("reply", "expected", "reason"),
    [
        ("Hi there.", ("", "Hi there.", []), "STOP"),
        ("", ("", "", []), "STOP"),
        ({"reasoning": "Hm.", "text": "Hi."}, ("Hm.", "Hi.", []), "STOP"),
        ({"text": "Looking.", "tool_calls": CALLS}, ("", "Looking.", CALLED), "STOP"),
        ({"json": {"a": 1}}, ("", '{"a":1}', []), "STOP"),
        ([lambda request: request.body["contents"][0]["role"]], ("", "user", []), "STOP"),
        ({"refusal": "No."}, ("", "No.", []), "SAFETY"),
        ({"text": "", "finish_reason": "content_filter"}, ("", "", []), "SAFETY"),
        ({"text": "Call me", "finish_reason": "recitation"}, ("", "Call me", []), "RECITATION"),
        ({"text": "Late.", "fault": "stall:1"}, ("", "Late.", []), "STOP"),
        (
            {"tool_call": {"name": "get_weather", "arguments": '{"city": '}},
            ("", "", []),
            "MALFORMED_FUNCTION_CALL",
        ),
    ],
)
def test_scripted_answers(gemini, scripted, reply, expected, reason):
    scripted.set_rules([{"reply": reply}])
    (candidate,) = ask(gemini, tools=[WEATHER], thinking_config=THOUGHTS).candidates
    assert (said(candidate), candidate.finish_reason) == (expected, reason)


def test_scripted_lengths_and_usage(gemini, scripted):
    scripted.set_rules(
        [{"reply": {"tokens": 7, "usage": {"prompt_tokens": 90, "cached_tokens": 8}}}]
    )
    usage = ask(gemini).usage_metadata
    assert (usage.candidates_token_count, usage.cached_content_token_count) == (7, 8)
    assert usage.total_token_count == 97


def test_the_model_says_what_it_does_on_openais_route(gemini, scripted):
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hello"}]
    sampling = {"temperature": 1.5, "top_k": 3, "top_p": 0.9, "frequency_penalty": 1}
    chat = scripted.ok("/v1/chat/completions", messages=messages, seed=0, n=3, **sampling)
    reply = ask(gemini, system_instruction="Be brief.", candidate_count=3, **sampling)
    texts = [choice["message"]["content"] for choice in chat["choices"]]
    assert [said(each)[1] for each in reply.candidates] == texts
    assert reply.usage_metadata.total_token_count == chat["usage"]["total_tokens"]
    assert reply.model_version == MODEL


def test_stops_and_caps(gemini, scripted):
    scripted.set_rules([{"reply": "One two three."}])
    assert ask(gemini, stop_sequences=[" three"]).text == "One two"
    cut = ask(gemini, max_output_tokens=1)
    assert (cut.text, cut.candidates[0].finish_reason) == ("One", "MAX_TOKENS")


def test_thoughts_are_counted_even_if_they_are_not_shown(gemini, scripted):
    scripted.set_rules([{"reply": {"reasoning": "Let me see", "text": "Yes"}}])
    hidden = ask(gemini)
    assert said(*hidden.candidates) == ("", "Yes", [])
    usage = hidden.usage_metadata
    assert (usage.thoughts_token_count, usage.candidates_token_count) == (4, 2)  # with </s>
    off = ask(gemini, thinking_config=THOUGHTS | {"thinking_budget": 0})
    assert (said(*off.candidates)[0], off.usage_metadata.thoughts_token_count) == ("", None)


@pytest.mark.parametrize("stream", [False, True])
def test_a_chat_calls_python_functions_in_parallel(gemini, scripted, stream):
    def get_weather(city: str) -> str:
        cities.append(city)
        return "Sunny"

    cities, steps = [], [{"text": "Looking. ", "tool_calls": CALLS}, "Sunny in both."]
    scripted.set_rules([{"match": {"contains": "weather"}, "steps": steps}, {"reply": "Bye."}])
    chat = gemini.chats.create(model=MODEL, config={"tools": [get_weather]})

    def send(text):
        replies = chat.send_message_stream(text) if stream else [chat.send_message(text)]
        return said(*(each.candidates[0] for each in replies))[1]

    assert send("The weather?").endswith("Sunny in both.") and cities == ["Oslo", "Rome"]
    assert send("Thanks") == "Bye." and len(scripted.requests) == 3


def test_function_calling_modes(gemini):
    def called(**config):
        tools = [WEATHER, {"function_declarations": [{"name": "now"}]}, {"google_search": {}}]
        reply = ask(gemini, tools=tools, tool_config={"function_calling_config": config})
        return [each.name for each in reply.function_calls or ()]

    assert len(called(mode="AUTO")) == 1 and called(mode="NONE") == []
    for name in "now", "get_weather":
        assert called(mode="ANY", allowed_function_names=[name]) == [name]


def test_a_result_with_text_after_it_is_a_result(scripted):
    match = {"tool": "now", "regex": r"(?s)Sunny.*(Be brief)"}
    scripted.set_rules([{"match": match, "reply": "{1}"}])
    contents = [user("Hi"), model(call(), call("now")), user(result(), result("now"), "Be brief")]
    reply = scripted.ok(path(), contents=contents, tools=[WEATHER])
    assert reply["candidates"][0]["content"]["parts"] == [{"text": "Be brief"}]


class Stop(BaseModel):
    city: str = Field(min_length=2, pattern="^[a-z]+$")
    nights: int = Field(ge=3, le=4)
    note: str | None


class Trip(BaseModel):
    stops: list[Stop] = Field(min_length=2, max_length=2)
    cost: int | str


class Transport(enum.Enum):
    TRAIN = "train"
    BOAT = "boat"


def test_schemas(gemini):
    as_json = {"response_mime_type": "application/json"}
    for seed in range(4):
        assert isinstance(ask(gemini, seed=seed, response_schema=Trip, **as_json).parsed, Trip)
    Trip.model_validate_json(
        ask(gemini, response_json_schema=Trip.model_json_schema(), **as_json).text
    )
    noted = {"type": "string", "description": "The day (format: date)"}
    date.fromisoformat(json.loads(ask(gemini, response_json_schema=noted, **as_json).text))
    assert isinstance(json.loads(ask(gemini, **as_json).text), dict)
    numbers = {"type": "INTEGER", "format": "enum", "enum": ["101", "201"]}
    assert ask(gemini, response_schema=numbers, **as_json).text in ("101", "201")
    assert (
        ask(gemini, response_mime_type="text/x.enum", response_schema=Transport).parsed in Transport
    )


def test_logprobs(gemini):
    config = {"seed": 0, "response_logprobs": True, "logprobs": 2}
    reply = ask(gemini, **config)
    (candidate,) = reply.candidates
    chosen, top = (
        candidate.logprobs_result.chosen_candidates,
        candidate.logprobs_result.top_candidates,
    )
    assert "".join(each.token for each in chosen) == reply.text
    assert len(chosen) == len(top) == reply.usage_metadata.candidates_token_count
    assert len(top[0].candidates) == 2
    assert top[0].candidates[0].log_probability >= chosen[0].log_probability
    mean = sum(each.log_probability for each in chosen) / len(chosen)
    assert candidate.avg_logprobs == pytest.approx(mean)
    chunks = gemini.models.generate_content_stream(model=MODEL, contents="Hello", config=config)
    results = filter(None, (chunk.candidates[0].logprobs_result for chunk in chunks))
    assert [token for each in results for token in each.chosen_candidates] == chosen


def test_a_last_turn_from_the_model_is_continued(server):
    asked = {
        "contents": [user("Hi"), model("the cat")],
        "generationConfig": {"temperature": 0, "maxOutputTokens": 5},
    }
    reply = server.ok("/v1beta/models/toy:generateContent", **asked)
    expected = server.ok("/generate", prompt="the cat", temperature=0, max_tokens=5)["text"]
    assert reply["candidates"][0]["content"]["parts"] == [{"text": expected}]


def test_json_is_read_as_protobuf_reads_it(server):
    camel = {"contents": [user("Hi")], "systemInstruction": user("Be brief.")}
    camel["generationConfig"] = {"seed": 1, "topK": 2, "maxOutputTokens": 4}
    snake = {"contents": {"parts": {"text": "Hi"}}, "system_instruction": user("Be brief.")}
    snake["generation_config"] = {"seed": "1", "top_k": 2.0, "max_output_tokens": 4, "top_p": None}
    replies = [server.ok(path(), **body) | {"responseId": ""} for body in (camel, snake)]
    assert replies[0] == replies[1]


def test_a_stream_without_alt_sse_is_an_array(scripted):
    scripted.set_rules([{"reply": "Hi there"}])
    chunks = scripted.ok(path("streamGenerateContent"), contents=[user("Hi")])
    texts = [each["candidates"][0]["content"]["parts"][0]["text"] for each in chunks]
    assert texts == ["Hi", " there", ""]
    failed = scripted.post(
        path("streamGenerateContent"),
        {"contents": user("Hi")},
        headers={"X-Nextword-Fault": "error"},
    )
    assert [each["error"]["status"] for each in failed.json()] == ["INTERNAL"]


def test_counting_tokens_agrees_with_usage(gemini, scripted):
    counted = gemini.models.count_tokens(model=MODEL, contents="Tea is hot").total_tokens
    assert counted == ask(gemini, "Tea is hot").usage_metadata.prompt_token_count == 3
    whole = {"contents": [user("Tea is hot")], "tools": [WEATHER]}
    used = scripted.ok(path(), **whole)["usageMetadata"]["promptTokenCount"]
    assert scripted.ok(path("countTokens"), generateContentRequest=whole)["totalTokens"] == used > 3


def test_embeddings(gemini, scripted):
    texts, name = ["the cat sat", "the cat ran", "tea is hot"], "gemini-embedding-001"
    sat, ran, tea = (
        e.values for e in gemini.models.embed_content(model=name, contents=texts).embeddings
    )
    assert len(sat) == 3072 and math.dist(sat, ran) < math.dist(sat, tea)
    config = {"output_dimensionality": 8}
    (short,) = gemini.models.embed_content(model=name, contents="tea", config=config).embeddings
    alone = scripted.ok(path("embedContent", name), content=user("tea"), outputDimensionality=8)
    assert alone["embedding"]["values"] == short.values and len(short.values) == 8


def test_models(gemini, server):
    assert [each.name for each in gemini.models.list()] == ["models/assistant"]
    shown = gemini.models.get(model=MODEL)
    assert (shown.name, shown.display_name) == (f"models/{MODEL}", "assistant")
    assert "generateContent" in shown.supported_actions
    assert "models/toy" in [each["name"] for each in server.get("/v1beta/models").json()["models"]]
