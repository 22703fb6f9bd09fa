"""Stored responses, through the SDK. tests/api/test_store.py covers the memory that holds them."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from openai import BadRequestError, NotFoundError
from openai.types.responses import ResponseItemList

from tests.api.openai.asking import RESPONSES, respond, response_events
from tests.helpers import HELLO, eventually

TOOLS = [{"type": "function", "name": "now", "parameters": None, "strict": False}]
AND_THEN = [{"role": "user", "content": "And then?"}]


def gist(response):
    return response.output_text, response.usage


@pytest.mark.parametrize("stream", [False, True])
def test_each_way_of_continuing_gives_the_same_answer(server, stream):
    options = {"instructions": "These are not carried over."}
    first = (
        response_events(server, **options)[-1].response if stream else respond(server, **options)
    )
    (said,) = first.output
    expected = gist(respond(server, input=[*HELLO, said.to_dict(), *AND_THEN]))
    chained = respond(server, previous_response_id=first.id, input=AND_THEN)
    assert (gist(chained), chained.previous_response_id) == (expected, first.id)
    for reference in ({"type": "item_reference", "id": said.id}, {"id": said.id}):
        assert gist(respond(server, input=[*HELLO, reference, *AND_THEN])) == expected


def test_a_stored_call_waits_for_its_result(server):
    first = respond(server, tools=TOOLS)
    call_id, chain = first.output[0].call_id, {"previous_response_id": first.id, "tools": TOOLS}
    error = server.error(RESPONSES, input=AND_THEN, **chain)
    assert error["message"] == f"No tool output found for function call {call_id}."
    result = {"type": "function_call_output", "call_id": call_id, "output": "Noon"}
    answer = respond(server, input=[result], **chain)
    assert answer.output_text
    listed = server.get(f"{RESPONSES}/{answer.id}/input_items?order=asc").json()
    kinds = [item.type for item in ResponseItemList.model_validate(listed, strict=True).data]
    assert kinds == ["message", "function_call", "function_call_output"]
    assert server.error(RESPONSES, input=[result, {}], **chain)["param"] == "input[1].role"


def test_retrieve_and_delete(sdk):
    first = sdk.responses.create(input="Hello", metadata={"case": "one"}, top_logprobs=1)
    second = sdk.responses.create(input=AND_THEN, previous_response_id=first.id)
    assert sdk.responses.retrieve(first.id) == first
    sdk.responses.delete(first.id)
    for call in (sdk.responses.retrieve, sdk.responses.delete, sdk.responses.input_items.list):
        for absent in (first.id, "resp_" + "0" * 32, "x"):
            with pytest.raises(NotFoundError, match=f"Response with id '{absent}' not found"):
                call(absent)
    assert sdk.responses.create(previous_response_id=second.id).output_text


def test_store_false_keeps_nothing(sdk):
    response = sdk.responses.create(input="Hello", store=False)
    with pytest.raises(NotFoundError):
        sdk.responses.retrieve(response.id)
    with pytest.raises(BadRequestError, match="Previous response with id"):
        sdk.responses.create(input="Hello", previous_response_id=response.id)
    with pytest.raises(NotFoundError, match="Items are not persisted when `store` is set to false"):
        sdk.responses.create(input=[{"id": response.output[0].id}])


def test_input_items_come_in_pages_and_can_be_referred_to(server, sdk):
    turns = [{"role": ("user", "assistant")[n % 2], "content": str(n)} for n in range(25)]
    stored = respond(server, input=turns)
    page = ResponseItemList.model_validate(
        server.get(f"{RESPONSES}/{stored.id}/input_items").json(), strict=True
    )
    assert (len(page.data), page.data[0].content[0].text, page.has_more) == (20, "24", True)
    items = list(sdk.responses.input_items.list(stored.id, order="asc", limit=7))
    assert [item.content[0].text for item in items] == [turn["content"] for turn in turns]
    assert gist(respond(server, input=[{"id": item.id} for item in items])) == gist(stored)
    error = server.error(RESPONSES, input=[{"id": items[0].id}] * 2)
    assert error["message"].startswith("Duplicate item found")


@pytest.mark.parametrize("query", ["limit=0", "limit=101", "limit=x", "order=up", "after=msg_1"])
def test_a_bad_query_is_named(server, query):
    response = server.get(f"{RESPONSES}/{respond(server).id}/input_items?{query}")
    assert (response.status_code, response.json()["error"]["param"]) == (400, query.split("=")[0])


def test_a_conversation_cannot_grow_without_end(server):
    picture = {"type": "input_image", "image_url": "a" * 12 * 2**20}
    body = {"input": [{"role": "user", "content": [picture]}]}
    for _ in range(2):
        body["previous_response_id"] = server.ok(RESPONSES, **body)["id"]
    assert server.error(RESPONSES, **body, stream=True)["param"] == "store"


def test_a_turn_costs_only_what_it_adds(server, sdk):
    other = sdk.responses.create(input="Hello")
    picture = {"type": "input_image", "image_url": "a" * 3 * 2**20}
    ids = [server.ok(RESPONSES, input=[{"role": "user", "content": [picture]}])["id"]]
    for _ in range(22):
        ids.append(server.ok(RESPONSES, input=AND_THEN, previous_response_id=ids[-1])["id"])
    assert sdk.responses.retrieve(other.id) == other
    for earlier in ids[:-1]:
        sdk.responses.delete(earlier)
    items = list(sdk.responses.input_items.list(ids[-1], order="asc", limit=100))
    assert len({item.id for item in items}) == 45
    assert items[0].content[0].image_url == picture["image_url"]


def test_a_conversation_that_goes_on_outlives_its_first_turn(server, sdk):
    first = last = sdk.responses.create(input="First")
    filler = [{"role": "user", "content": [{"type": "input_image", "image_url": "a" * 12 * 2**20}]}]
    for _ in range(6):
        server.ok(RESPONSES, input=filler)
        last = sdk.responses.create(input=AND_THEN, previous_response_id=last.id)
    assert server.get(f"{RESPONSES}/{first.id}").status_code == 404
    items = list(sdk.responses.input_items.list(last.id, order="asc"))
    assert len({item.id for item in items}) == 13 and items[0].content[0].text == "First"


def test_input_tokens_are_counted_as_a_response_would_count_them(sdk):
    first = sdk.responses.create(input="Hello")
    asked = {"input": AND_THEN, "instructions": "Be brief.", "previous_response_id": first.id}
    counts = [sdk.responses.input_tokens.count(**asked, tools=each) for each in ([], TOOLS)]
    used = sdk.responses.create(**asked, tools=TOOLS).usage.input_tokens
    assert counts[0].input_tokens < counts[1].input_tokens == used


def test_truncation_drops_the_oldest_turns(scripted):
    scripted.set_rules(context_tokens=10)
    turns = [{"role": "user", "content": "one two three"}] * 8
    assert scripted.error(RESPONSES, input=turns)["code"] == "context_length_exceeded"
    assert 3 <= respond(scripted, input=turns, truncation="auto").usage.input_tokens <= 10
    error = scripted.error(RESPONSES, input="a " * 11, truncation="auto")
    assert error["code"] == "context_length_exceeded"


def test_workers_share_them_and_need_no_file(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    server = start_server("--workers", 2)

    def converse(number):
        last = None
        for _ in range(4):
            last = server.ok(RESPONSES, input=f"secret {number}", previous_response_id=last)["id"]
        return last

    with ThreadPoolExecutor(6) as pool:
        ids = list(pool.map(converse, range(6)))
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    eventually(lambda: len(server.workers) == 2)
    for worker in server.workers:
        worker.kill()
        worker.wait(20)
    assert server.get("/health").ok
    for number, last in enumerate(ids):
        items = requests.get(f"{server.url}{RESPONSES}/{last}/input_items").json()["data"]
        assert [item["content"][0]["text"] for item in items[::2]] == [f"secret {number}"] * 4
