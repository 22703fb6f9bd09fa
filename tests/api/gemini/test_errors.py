"""What Gemini refuses is refused in its words, and faults raise its client's own errors."""

import pytest
from google.genai import errors

from tests.api.gemini.asking import CITY, MODEL, WEATHER, call, model, path, result, user
from tests.api.wrong_values import statuses_for_wrong_values
from tests.helpers import eventually

ASK = {"contents": [user("Hello")]}
UNKNOWN = "Invalid JSON payload received. Unknown name "
UNSIGNED = call(signature=None)


def after_hello(*contents):
    return {"contents": [user("Hello"), *contents]}


def config(**fields):
    return {"generationConfig": fields}


def function(**fields):
    return {"tools": [WEATHER, {"functionDeclarations": [{"name": "other"} | fields]}]}


REFUSED = [
    ({"contents": []}, "* GenerateContentRequest.contents: contents is not specified"),
    ({"contents": [user()]}, "contents[0].parts: contents.parts must not be empty."),
    ({"contents": [user({})]}, "contents[0].parts[0].data: required oneof field 'data'"),
    (after_hello(user("Hi") | {"role": "assistant"}), "Please use a valid role: user, model."),
    ({"contents": [model(call()), user(result())]}, "function call turn comes immediately after"),
    (after_hello(user(result())), "function response turn comes immediately after"),
    (after_hello(model(call(), call()), user(result())), "number of function response parts"),
    (after_hello(model(call()), user(result(""))), "function_response.name: Name cannot be empty"),
    ({"messages": []}, UNKNOWN + '"messages": Cannot find field.'),
    ({"temperature": 0}, UNKNOWN + '"temperature": Cannot find field.'),
    (config(temprature=0), UNKNOWN + "\"temprature\" at 'generation_config'"),
    (config(maxTokens=9), UNKNOWN + "\"maxTokens\" at 'generation_config'"),
    (config(temperature=2.1), "temperature: temperature must be in the range [0.0, 2.0]."),
    (config(thinkingConfig={"thinkingBudget": 9, "thinkingLevel": "LOW"}), "only one of thinking"),
    (config(responseSchema={"type": "ARRAY"}), "response_schema.items: missing field."),
    (function(name="get_weather"), "Duplicate function declaration found: get_weather"),
    (function(name="1st"), "tools[1].function_declarations[0].name: Invalid function name."),
    (function(parameters=CITY | {"additionalProperties": False}), '"additionalProperties" at'),
    (
        function(parameters={"properties": {"a": {"type": ["string", "null"]}}}),
        "parameters.properties[0].value': Proto field is not repeating, cannot start list.",
    ),
    ({"tools": [{"type": "function", "function": {}}]}, UNKNOWN + "\"function\" at 'tools[0]'"),
]


@pytest.mark.parametrize(("body", "words"), REFUSED, ids=[words[-40:] for _, words in REFUSED])
def test_what_gemini_refuses(server, body, words):
    error = server.error(path(), **ASK | body)
    assert words in error["message"] and (error["code"], error["status"]) == (
        400,
        "INVALID_ARGUMENT",
    )


@pytest.mark.parametrize(
    "body",
    [
        {
            "newerField": 1,
            "safetySettings": [],
            **config(newerField=1, responseModalities=["TEXT"]),
        },
        {"contents": [user({"inlineData": {"mimeType": "image/png", "data": "AA=="}})]},
        after_hello(model("Let "), model("me.", call()), model(UNSIGNED), user(result(), result())),
        after_hello(model(UNSIGNED), user(result()), model("Sunny."), user("Thanks")),
        after_hello(model(), user("Hello?")),
        function(name="a.b:c-" + "d" * 122, parametersJsonSchema={"additionalProperties": False}),
    ],
)
def test_what_gemini_accepts(server, body):
    assert server.ok(path(), **ASK | body)["candidates"]


@pytest.mark.parametrize(
    ("refusing", "accepting", "body", "words"),
    [
        (
            MODEL,
            "gemini-2.5-flash",
            after_hello(model(call()), user(result()), model(UNSIGNED), user(result())),
            "function call `default_api:get_weather` , position 4.",
        ),
        ("gemini-3.6-flash", "gemini-3.5-flash", after_hello(model("It")), "ending with a model"),
        ("gemini-2.5-pro", MODEL, config(thinkingConfig={"thinkingBudget": 0}), "Budget 0 is"),
        (
            "gemini-2.5-flash",
            MODEL,
            config(thinkingConfig={"thinkingLevel": "low"}),
            "level is not",
        ),
        ("gemini-3.7-flash", MODEL, config(thinkingConfig={"thinkingLevel": "minimal"}), "MINIMAL"),
        (
            "gemini-2.5-flash",
            MODEL,
            function() | config(responseMimeType="application/json"),
            "Function calling with a response mime type: 'application/json' is unsupported",
        ),
    ],
)
def test_rules_that_depend_on_the_model(server, refusing, accepting, body, words):
    assert words in server.error(path(model=refusing), **ASK | body)["message"]
    for name in accepting, "gemini-99-flash":
        assert server.ok(path(model=name), **ASK | body)["candidates"]


def test_a_wrong_value_anywhere_is_no_server_error(server):
    counts = {"type": "ARRAY", "minItems": "1", "items": {"type": "INTEGER", "enum": ["1"]}}
    sound = after_hello(model("Hm.", call()), user(result(), "Go on.")) | {
        "systemInstruction": user("Be brief."),
        "tools": [WEATHER, {"functionDeclarations": {"name": "a", "parametersJsonSchema": {}}}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["a"]}},
        **config(
            topK=2,
            stopSequences=["END"],
            responseLogprobs=True,
            thinkingConfig={"thinkingLevel": "LOW"},
            responseMimeType="application/json",
            responseSchema={"anyOf": [counts], "nullable": True, "format": "x"},
        ),
    }
    assert statuses_for_wrong_values(server, path(), sound) == {200, 400}
    batch = {"requests": [{"content": user("Tea"), "outputDimensionality": 4}]}
    assert statuses_for_wrong_values(server, path("batchEmbedContents"), batch) == {200, 400}


def test_a_batch_holds_a_hundred_texts(gemini):
    name = "gemini-embedding-001"
    with pytest.raises(errors.ClientError, match="at most 100 requests can be in one batch"):
        gemini.models.embed_content(model=name, contents=["a"] * 101)


def test_unknown_models_and_routes(server, gemini):
    error = server.error("/v1beta/models/gemini-x:generateContent", 404, **ASK)
    assert error["message"].startswith("models/gemini-x is not found for API version v1beta, or")
    assert "/models/assistant" in error["details"][0]["message"]
    assert "no route" in server.error("/v1beta/nothing", 404)["message"]
    for missing in path("predict"), "/upload/v1beta/files", "/v1/cachedContents":
        error = server.error(missing, 404)
        assert error["status"] == "NOT_FOUND" and "does not support" in error["message"]
    with pytest.raises(errors.ClientError, match="does not support"):
        gemini.caches.list()


def with_fault(fault):
    options = {"http_options": {"headers": {"X-Nextword-Fault": fault}}}
    return {"model": MODEL, "contents": "Hello", "config": options}


@pytest.mark.parametrize(
    ("fault", "raised", "status"),
    [
        ("403", errors.ClientError, "PERMISSION_DENIED"),
        ("429", errors.ClientError, "RESOURCE_EXHAUSTED"),
        ("503", errors.ServerError, "UNAVAILABLE"),
        ("error", errors.ServerError, "INTERNAL"),
    ],
)
def test_a_status_has_its_name(gemini, fault, raised, status):
    for method in gemini.models.generate_content, gemini.models.embed_content:
        with pytest.raises(raised, match=status):
            method(**with_fault(fault))


@pytest.mark.parametrize(
    ("fault", "raised", "words"),
    [
        ("error", errors.ServerError, "INTERNAL"),
        ("malformed", ValueError, "JSON|Unterminated"),
        ("cut", Exception, "incomplete chunked read"),
    ],
)
@pytest.mark.parametrize("tokens", [0, 2])
def test_a_reply_that_breaks(gemini, fault, raised, words, tokens):
    chunks = []
    with pytest.raises(raised, match=words):
        chunks += gemini.models.generate_content_stream(**with_fault(f"{fault}:{tokens}"))
    assert len(chunks) == tokens
    with pytest.raises(raised, match=words):
        gemini.models.generate_content(**with_fault(fault))


def test_a_scripted_error_keeps_its_words(scripted):
    error = {"status": 400, "type": "FAILED_PRECONDITION", "message": "Enable billing."}
    scripted.set_rules([{"match": {"model": MODEL}, "reply": {"error": error}}])
    expected = {"code": 400, "message": "Enable billing.", "status": "FAILED_PRECONDITION"}
    assert scripted.error(path(), **ASK) == expected


def test_a_scripted_error_in_mid_stream(gemini, scripted):
    reply = {"text": "a b c", "fault": "error:2", "error": {"status": 503}}
    scripted.set_rules(
        [{"match": {"route": "/v1beta/models/<id>:streamGenerateContent"}, "reply": reply}]
    )
    texts = []
    with pytest.raises(errors.ServerError, match="UNAVAILABLE"):
        texts += (
            each.text for each in gemini.models.generate_content_stream(model=MODEL, contents="Hi")
        )
    assert texts == ["a", " b"]


def test_a_scenarios_models_catch_a_mistyped_name(gemini, scripted):
    scripted.set_rules(models=[MODEL])
    assert gemini.models.generate_content(model=MODEL, contents="Hi").text
    with pytest.raises(
        errors.ClientError, match="models/gemini-3-flahs is not found for API version"
    ):
        gemini.models.generate_content(model="gemini-3-flahs", contents="Hi")


def test_a_scenarios_limits(scripted):
    scripted.set_rules(context_tokens=2, rate_limit={"requests_per_minute": 1})
    too_long = "The input token count (3) exceeds the maximum number of tokens allowed (2)."
    assert scripted.error(path(), contents=user("a b c"))["message"] == too_long
    scripted.ok(path(), **ASK)
    (retry,) = scripted.error(path(), 429, **ASK)["details"]
    assert retry["@type"].endswith("RetryInfo") and 0 < int(retry["retryDelay"][:-1]) <= 60


def test_a_key_in_the_query_works_and_is_never_logged_or_kept(start_server):
    server = start_server("--testing", api_key="sesame")
    assert server.post(path(), ASK, headers={"x-goog-api-key": "sesame"}).status_code == 200
    replies = [
        server.post(path("streamGenerateContent") + "?alt=sse&key=sesame", ASK),
        server.post(path("nothing") + "?key=sesame", ASK),
        server.post(path() + "?key=sesame", {"contents": 1}),
        server.post(path() + "?key=sesame-but-wrong", ASK),
    ]
    assert [each.status_code for each in replies] == [200, 405, 400, 400]
    assert replies[-1].json()["error"]["status"] == "INVALID_ARGUMENT"
    assert replies[-1].json()["error"]["details"][0]["reason"] == "API_KEY_INVALID"
    eventually(lambda: all(each.headers["X-Request-Id"] in server.log for each in replies))
    assert server.requests[1].query == {"alt": "sse"}
    metrics = server.get("/metrics", headers={"Authorization": "Bearer sesame"}).text
    said = [server.log, str(server.requests), metrics, *(each.text for each in replies)]
    assert "sesame" not in "".join(said)
