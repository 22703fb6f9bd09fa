"""Asking both ways at once: every stream must add up to the whole reply."""

MODEL = "gemini-3-flash-preview"
CITY = {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}, "required": ["city"]}
WEATHER = {"function_declarations": [{"name": "get_weather", "parameters": CITY}]}


def ask(gemini, contents="Hello", model=MODEL, **config):
    """The whole reply."""
    asked = {"model": model, "contents": contents, "config": {"seed": 0, **config}}
    whole = gemini.models.generate_content(**asked)
    chunks = list(gemini.models.generate_content_stream(**asked))
    assert chunks[-1].usage_metadata == whole.usage_metadata
    for candidate in whole.candidates:
        own = [c for chunk in chunks for c in chunk.candidates if c.index == candidate.index]
        assert [each.finish_reason for each in own if each.finish_reason] == [
            candidate.finish_reason
        ]
        assert said(*own) == said(candidate)
    return whole


def said(*candidates):
    """The thoughts, the text and the calls."""
    parts = [part for each in candidates for part in each.content.parts or ()]
    return (
        "".join([part.text for part in parts if part.thought]),
        "".join([part.text for part in parts if part.text and not part.thought]),
        [
            (part.function_call.name, part.function_call.args)
            for part in parts
            if part.function_call
        ],
    )


def path(method="generateContent", model=MODEL):
    return f"/models/assistant/v1beta/models/{model}:{method}"


def user(*parts):
    return {"role": "user", "parts": [{"text": p} if isinstance(p, str) else p for p in parts]}


def model(*parts):
    return user(*parts) | {"role": "model"}


def call(name="get_weather", signature="c2lnbmVk"):
    return {"functionCall": {"name": name, "args": {"city": "Oslo"}}, "thoughtSignature": signature}


def result(name="get_weather"):
    return {"functionResponse": {"name": name, "response": {"result": "Sunny"}}}
