"""Serving embeddings, with the queue, latency, faults and metrics that a generation has."""

import time
from collections.abc import Callable

import orjson
from flask import Response

from nextword.api.http.admission import admit, rule_input
from nextword.api.http.context import RequestContext
from nextword.api.http.replies import json_reply
from nextword.api.http.serving import broken_reply
from nextword.background import compute, current_task
from nextword.engine.embeddings import EmbeddingRequest, Embeddings, Vectors
from nextword.engine.request import Message
from nextword.simulation.latency import Pacer

EmbeddingFormatter = Callable[[Vectors, int], object]  # the vectors, and the tokens that were read


def respond_with_embeddings(
    context: RequestContext, request: EmbeddingRequest, formatter: EmbeddingFormatter
) -> Response:
    """A route that calls this is declared with `streams=True`, so that any fault can reach it."""
    meter = context.service.metrics.meter(context.model_name)
    embeddings = context.compute(lambda: Embeddings(request, context.service.limits))
    tokens = embeddings.prompt_tokens
    # A rule reads a batch as one message, so it can match any of its texts.
    texts = "\n".join([each for each in request.inputs if isinstance(each, str)])
    asked = rule_input(context, [Message("user", texts)], (), tokens, "input")
    plan = admit(context, meter, (), asked._replace(wants_words=False))
    # A short body can ask for millions of numbers.
    size = context.size + len(request.inputs) * (request.dimensions or request.usual_dimensions)
    try:
        due = Pacer(plan.latency, tokens, plan.jitter_rng).deadline
        reply = compute(lambda: json_reply(formatter(embeddings.vectors(), tokens)), size)
        task, fault = current_task.get(), plan.fault
        if fault and fault.kind != "stall":
            return broken_reply(fault)
        task.sleep_until(due)
        if fault:
            task.sleep_until(time.monotonic() + fault.seconds)
        meter.note_embedded(len(request.inputs), tokens)
        return reply
    finally:
        plan.close()
        meter.leave()


def as_json(vectors: Vectors) -> orjson.Fragment:
    """One vector or all, for a reply. Going by way of Python's floats is several times slower."""
    return orjson.Fragment(orjson.dumps(vectors, option=orjson.OPT_SERIALIZE_NUMPY))
