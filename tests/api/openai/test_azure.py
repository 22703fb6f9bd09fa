"""Azure's paths and header, through the SDK's own client for them."""

import pytest
from openai import AuthenticationError, AzureOpenAI, OpenAI, RateLimitError

from tests.api.openai.asking import CHAT, RESPONSES, chat_text, completed_text, respond
from tests.helpers import HELLO

SEED = {"extra_body": {"seed": 0}}


def azure(url, api_key="unused", **options):
    return AzureOpenAI(
        azure_endpoint=url, api_key=api_key, api_version="2099-01-01", max_retries=0, **options
    )


CLIENTS = {
    "deployment as model": azure,
    "deployment in the client": lambda url: azure(url, azure_deployment="prod"),
    "under a model's URL": lambda url: azure(url + "/models/assistant"),
    "v1": lambda url: OpenAI(base_url=url + "/openai/v1/", api_key="unused"),
}


@pytest.mark.filterwarnings("ignore:deprecated")  # the SDK says so of completions
@pytest.mark.parametrize("form", CLIENTS)
def test_each_route_answers_as_openais_does(server, sdk, form):
    with CLIENTS[form](server.url) as client:
        name = "my deployment.1"
        reply = client.chat.completions.create(model=name, messages=HELLO, seed=0)
        assert (reply.model, reply.choices[0].message.content) == (name, chat_text(server))
        chunks = client.chat.completions.create(model=name, messages=HELLO, seed=0, stream=True)
        assert "".join(each.choices[0].delta.content or "" for each in chunks) == chat_text(server)
        text = client.completions.create(model=name, prompt="The", seed=0).choices[0].text
        assert text == completed_text(server, model="assistant", prompt="The")
        vectors = client.embeddings.create(model=name, input="a cat").data
        assert vectors == sdk.embeddings.create(model="assistant", input="a cat").data

        response = client.responses.create(model=name, input="Hello", **SEED)
        assert response.output_text == respond(server).output_text
        assert client.responses.retrieve(response.id) == response
        assert len(client.responses.input_items.list(response.id).data) == 1
        client.responses.delete(response.id)
        assert client.models.list().data[0].id == "assistant"


def test_a_deployment_may_be_a_model_or_an_alias(scripted):
    expected = chat_text(scripted, model="toy")
    scripted.set_rules(aliases={"small": "toy"})
    for deployment in ("toy", "small"):
        reply = scripted.ok(
            f"/openai/deployments/{deployment}/chat/completions", messages=HELLO, seed=0
        )
        assert (reply["model"], reply["choices"][0]["message"]["content"]) == (deployment, expected)


def test_rules_match_the_route_and_the_deployment(scripted):
    scripted.set_rules(
        [
            {"match": {"route": CHAT, "model": "prod"}, "reply": "By chat."},
            {"match": {"route": RESPONSES}, "reply": "By Responses."},
            {"match": {"route": "/v1/embeddings"}, "reply": {"fault": 429}},
        ]
    )
    with azure(scripted.url, azure_deployment="prod") as client:
        reply = client.chat.completions.create(model="gpt-4o", messages=HELLO)
        assert (reply.model, reply.choices[0].message.content) == ("gpt-4o", "By chat.")
        assert client.responses.create(model="prod", input="Hi").output_text == "By Responses."
        with pytest.raises(RateLimitError):
            client.embeddings.create(model="prod", input="Hi")


def test_the_key_comes_in_its_own_header_or_as_a_token(start_server):
    server = start_server(api_key="sesame")
    for credentials in ({"api_key": "sesame"}, {"api_key": None, "azure_ad_token": "sesame"}):
        with azure(server.url, **credentials) as client:
            assert client.chat.completions.create(model="prod", messages=HELLO).choices
    with azure(server.url, "wrong") as client, pytest.raises(AuthenticationError, match="api-key"):
        client.responses.create(model="prod", input="Hi")
    assert "sesame" not in server.log
