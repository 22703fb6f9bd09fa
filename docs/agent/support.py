"""A shop's support agent. It looks up a help page, and may call a tool. It knows no nextword."""

import json
from functools import cache

import numpy as np
import openai

client = openai.OpenAI()

# The pages and the orders are model-written.
PAGES = [
    "Refunds go back to your card within five working days.",
    "A parcel that has left the warehouse has a tracking link on its order.",
    "The frame has a warranty of ten years against cracks.",
]
ORDERS = {41: "packed", 42: "delivered"}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": "order_status",
            "description": "Say where an order is.",
            "parameters": {
                "type": "object",
                "properties": {"order": {"type": "integer"}},
                "required": ["order"],
            },
        },
    }
]
MAX_STEPS = 5
HAND_OVER = "Let me pass you to a colleague."


def embed(texts):
    reply = client.embeddings.create(model="text-embedding-3-small", input=texts)
    return np.array([each.embedding for each in reply.data])


@cache
def index():
    return embed(PAGES)


def retrieve(question):
    return PAGES[(index() @ embed([question])[0]).argmax()]


def run_tool(call):
    try:
        order = json.loads(call.function.arguments)["order"]
    except (ValueError, KeyError):
        return 'Error: send JSON such as {"order": 1}.'
    return ORDERS.get(order, "unknown")


def answer(question, history=()):
    system = {"role": "system", "content": f"Answer from this page: {retrieve(question)}"}
    history, turn = list(history), [{"role": "user", "content": question}]
    for _ in range(MAX_STEPS):
        try:
            reply = client.chat.completions.create(
                model="gpt-4o", messages=[system, *history, *turn], tools=TOOLS
            )
        except openai.BadRequestError as error:
            if error.code != "context_length_exceeded" or not history:
                raise
            history = history[2:]  # forget the oldest question and its answer
            continue
        except openai.RateLimitError:  # the client has retried already
            return "We are busy. Please try again in a minute."

        message = reply.choices[0].message
        if message.refusal:
            return HAND_OVER
        if not message.tool_calls:
            return message.content
        turn.append(message)
        for call in message.tool_calls:
            turn.append({"role": "tool", "tool_call_id": call.id, "content": run_tool(call)})
    return HAND_OVER
