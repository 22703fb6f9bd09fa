"""The agent's tests. Run them with `pytest` in this folder."""

from support import HAND_OVER, PAGES, answer

CHAT = "/v1/chat/completions"


def chats(server):
    return [request for request in server.requests if request.path.endswith(CHAT)]


def tool_results(server):
    messages = chats(server)[-1].body["messages"]
    return [message["content"] for message in messages if message["role"] == "tool"]


def status_of(order):
    return {"name": "order_status", "arguments": {"order": order}}


def test_the_right_page_reaches_the_model(nextword_openai):
    rule = {"match": {"system": PAGES[0]}, "reply": "Within five days."}
    nextword_openai.set_rules([rule], unmatched="error")
    assert answer("When do I get my refund?") == "Within five days."


def test_each_parallel_call_is_answered(nextword_openai):
    rule = {
        "match": {"regex": r"orders (\d+) and (\d+)"},
        "steps": [{"tool_calls": [status_of("{1}"), status_of("{2}")]}, "One is on its way."],
    }
    nextword_openai.set_rules([rule])
    assert answer("Where are orders 41 and 42?") == "One is on its way."
    assert tool_results(nextword_openai) == ["packed", "delivered"]


def test_broken_arguments_are_sent_back_to_be_mended(nextword_openai):
    broken = {"name": "order_status", "arguments": '{"order": '}
    steps = [{"tool_call": broken}, {"tool_call": status_of(42)}, "It was delivered."]
    nextword_openai.set_rules([{"steps": steps}])
    assert answer("Where is order 42?") == "It was delivered."
    complaint, result = tool_results(nextword_openai)
    assert complaint.startswith("Error") and result == "delivered"


def test_a_refusal_goes_to_a_person(nextword_openai):
    nextword_openai.set_rules([{"reply": {"refusal": "I can't help with that."}}])
    assert answer("Give me my neighbour's address.") == HAND_OVER


def test_an_overflow_drops_the_oldest_turn(nextword_openai):
    history = [
        {"role": "user", "content": "It is a long story. " * 100},
        {"role": "assistant", "content": "I see."},
        {"role": "user", "content": "My frame broke."},
        {"role": "assistant", "content": "I am sorry."},
    ]
    nextword_openai.set_rules([{"reply": "Yes."}], context_tokens=200)
    assert answer("Is there a warranty?", history) == "Yes."
    refused, accepted = chats(nextword_openai)
    assert refused.status == 400 and accepted.body["messages"][1:3] == history[2:]


def test_a_rate_limit_is_retried_and_then_explained(nextword_openai):
    nextword_openai.set_rules([{"match": {"route": CHAT}, "reply": {"fault": "429:0"}}])
    assert answer("Where is my parcel?").startswith("We are busy.")
    assert [request.status for request in chats(nextword_openai)] == [429, 429, 429]
