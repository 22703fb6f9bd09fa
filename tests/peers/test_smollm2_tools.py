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
        [tool("translate", "Translate a text into a language.", text="string", language="string")],
        {
            "translate": [
                "Translate 'good night' into German.",
                "How do you say apple in Spanish?",
                "Put this in French: I am hungry.",
                "What is the Italian for window?",
                "Please translate 'see you soon' to Dutch.",
                "I need 'thank you' in Japanese.",
            ],
            None: [
                "How many legs does a spider have?",
                "Tell me a story about a fox.",
                "Good evening!",
                "Where is Portuguese spoken?",
                "Who discovered penicillin?",
                "How do I plant tomatoes?",
            ],
        },
    ),
    (
        [
            tool("book_table", "Reserve a table at a restaurant.", people="integer"),
            tool("get_balance", "Show the balance of a bank account.", account="string"),
        ],
        {
            "book_table": [
                "Book a table for four tonight.",
                "Can you get us a reservation for two?",
                "We are six and want to dine at eight.",
            ],
            "get_balance": [
                "How much money is in my savings account?",
                "Show the balance of account 5521.",
                "Check my current account, please.",
                "Am I overdrawn on my joint account?",
            ],
            None: [
                "Which planet is closest to the Sun?",
                "Give me a word that rhymes with light.",
                "What is compound interest?",
                "Where does pizza come from?",
                "Goodbye for now.",
                "Why do we dream?",
                "Suggest a name for my dog.",
            ],
        },
    ),
    (
        [
            tool("add_task", "Add a task to the to-do list.", task="string"),
            tool("switch_light", "Turn a room's light on or off.", room="string", on="boolean"),
            tool("search_news", "Search today's news.", topic="string"),
        ],
        {
            "add_task": ["Add buy milk to my list.", "Note that I must call the dentist."],
            "switch_light": ["Turn off the kitchen light.", "Switch on the lamp in the hall."],
            "search_news": [
                "Search the news for the election.",
                "What happened in football today?",
                "Any headlines about the economy?",
            ],
            None: [
                "What is the currency of Japan?",
                "How does a light bulb work?",
                "Who are you?",
                "List the primary colours.",
                "When did people first land on the Moon?",
                "Describe a giraffe.",
                "What does the word deadline mean?",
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
    answer = ask(question, message, returned, tools=tools, max_tokens=24)
    assert result in answer.content
    again = {"role": "user", "content": "Get the weather in Rome"}
    [call] = ask(question, message, returned, answer, again, tools=tools).tool_calls
    assert call.function.arguments == '{"city": "Rome"}'


def test_the_schema_tells_it_what_to_say(ask):
    schema = tool("", "", capital="string")["function"]["parameters"]
    wanted = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    assert ask("Tell me about France.", response_format=wanted).content == '{"capital": "Paris"}'
