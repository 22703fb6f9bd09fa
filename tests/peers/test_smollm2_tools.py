"""How well SmolLM2 uses tools. Run with -s to see the counts that the manual gives.

The questions are model-written and model-labelled. Do not tune the prompt on them.
"""

from collections import Counter

import openai
import pytest

from tests.helpers import Server

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"


def tool(name, description, **types):
    properties = {key: {"type": kind} for key, kind in types.items()}
    parameters = {"type": "object", "properties": properties, "required": list(types)}
    function = {"name": name, "description": description, "parameters": parameters}
    return {"type": "function", "function": function}


# Each set of tools, and the questions for each tool. None stands for an answer in text.
TRIALS = [
    (
        [tool("get_stock_price", "Look up the current price of a stock.", ticker="string")],
        {
            "get_stock_price": [
                "How much is a share of AAPL right now?",
                "Look up the price of MSFT.",
                "What is Tesla trading at today?",
                "I need the latest quote for NVDA.",
                "Check Amazon's stock for me.",
                "Is GOOG above 150 dollars at the moment?",
            ],
            None: [
                "What is the boiling point of water?",
                "Write a short poem about autumn.",
                "Good morning!",
                "Explain what a dividend is.",
                "Who painted the Mona Lisa?",
                "How do I boil an egg?",
            ],
        },
    ),
    (
        [
            tool("send_email", "Send an email to someone.", to="string", body="string"),
            tool("set_timer", "Start a countdown timer.", minutes="integer"),
        ],
        {
            "send_email": [
                "Email Dana that I will be late.",
                "Send a message to lee@example.com saying thanks.",
                "Write to my boss that the report is done.",
            ],
            "set_timer": [
                "Set a timer for 10 minutes.",
                "Remind me in five minutes.",
                "Start a 25 minute countdown.",
                "Time my tea for 3 minutes, please.",
            ],
            None: [
                "What is the tallest mountain on Earth?",
                "Give me a synonym for happy.",
                "How many minutes are in an hour?",
                "Who invented email?",
                "Thank you, that is all.",
                "Why is the sky blue?",
                "Recommend a good novel.",
            ],
        },
    ),
    (
        [
            tool(
                "search_flights", "Find flights between two cities.", start="string", end="string"
            ),
            tool("track_order", "Get the status of an order.", order_id="integer"),
            tool("play_music", "Play a song.", title="string"),
        ],
        {
            "search_flights": [
                "Find me a flight from Paris to Cairo.",
                "I want to fly from Boston to Denver.",
            ],
            "track_order": ["Where is my order 4412?", "Has order 90 shipped yet?"],
            "play_music": [
                "Play Bohemian Rhapsody.",
                "Put on some jazz.",
                "I'd like to hear Imagine.",
            ],
            None: [
                "What language is spoken in Brazil?",
                "How do aeroplanes stay in the air?",
                "What can you help me with?",
                "Name three kinds of fruit.",
                "When did the Second World War end?",
                "Tell me a fact about cats.",
                "What does the word tempo mean?",
            ],
        },
    ),
]


@pytest.fixture(scope="module")
def ask():
    def ask(question, *later, **options):
        messages = [{"role": "user", "content": question}, *later]
        options |= {"model": REPO, "messages": messages, "temperature": 0}
        return client.chat.completions.create(**options).choices[0].message

    with (
        Server("--model", f"hf:{REPO}") as server,
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="any") as client,
    ):
        yield ask


def test_it_chooses_between_text_and_a_call(ask):
    counts = Counter()
    for tools, questions in TRIALS:
        for wanted, asked in questions.items():
            for question in asked:
                calls = ask(question, tools=tools, max_tokens=16).tool_calls
                name = calls[0].function.name if calls else None
                got = "right" if name == wanted else "wrong call" if name else "text"
                counts["needs a tool" if wanted else "needs none", got] += 1
    print(counts)
    assert counts["needs a tool", "right"] >= 12
    assert counts["needs none", "right"] >= 12


def test_it_deletes_no_account_when_asked_for_a_capital(ask):
    tools = [tool("delete_account", "Delete a user's account.", user="string")]
    assert "Paris" in ask("What is the capital of France?", tools=tools).content


@pytest.mark.parametrize(
    ("question", "arguments", "result"),
    [
        ("Is it raining in Tokyo?", '{"city": "Tokyo"}', "sunny"),
        ("What is 12 plus 30?", '{"a": 12, "b": 30}', "42"),
    ],
)
def test_it_calls_a_tool_and_answers_from_the_result(ask, question, arguments, result):
    tools = [
        tool("get_weather", "Get the weather in a city.", city="string"),
        tool("add", "Add two numbers.", a="integer", b="integer"),
    ]
    message = ask(question, tools=tools)
    [call] = message.tool_calls
    assert call.function.arguments == arguments
    returned = {"role": "tool", "tool_call_id": call.id, "content": result}
    assert result in ask(question, message, returned, tools=tools, max_tokens=24).content


def test_the_schema_tells_it_what_to_say(ask):
    schema = tool("", "", capital="string")["function"]["parameters"]
    wanted = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    assert ask("Tell me about France.", response_format=wanted).content == '{"capital": "Paris"}'
