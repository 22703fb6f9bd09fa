"""A request's data is freed as it ends. A cycle would hold it until the collector next ran."""

import gc
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from nextword.api.app import create_app
from nextword.api.http.context import RequestContext, Service
from nextword.models.catalog import Catalog
from nextword.models.specs import BUNDLED
from nextword.simulation.scenario import read_scenario
from tests.helpers import HELLO, SEED_0, eventually, raw_request

NO_NUMBER = {"type": "integer", "minimum": 3, "maximum": 2}
RULE = {"match": {"contains": "Fail"}, "reply": {"error": {"status": 418, "body": {}}}}


@pytest.fixture(scope="module")
def in_process():
    service = Service(Catalog([BUNDLED]))
    service.use_scenario(read_scenario({"rules": [RULE]}))
    return create_app(service, access_log=False).test_client()


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"stream": "maybe"}, 400),
        ({"options": {"seed": "x"}}, 400),
        ({"format": NO_NUMBER}, 400),
        ({"messages": [{"role": "user", "content": "Fail"}]}, 418),
    ],
)
def test_a_refused_request_is_freed_without_the_collector(in_process, changes, status):
    body = {"model": "assistant", "messages": HELLO, "marker": str(changes)} | changes
    gc.disable()
    try:
        assert in_process.post("/api/chat", json=body).status_code == status
        contexts = [each for each in gc.get_objects() if type(each) is RequestContext]
        assert body not in [each.as_sent for each in contexts]
    finally:
        gc.enable()


def test_large_replies_that_nobody_reads_are_bounded(start_server):
    server, body = start_server(), {"input": ["a"] * 2048, "dimensions": 4096}
    with ExitStack() as stack:
        callers = [stack.enter_context(server.connect()) for _ in range(12)]
        for caller in callers:
            caller.sendall(raw_request("/v1/embeddings", body))
        statuses = [caller.recv(12)[-3:] for caller in callers]
        assert 1 < statuses.count(b"200") < 9 and statuses.count(b"429") > 3
        assert server.workers[0].memory_info().rss < 600e6
        assert server.ok("/generate", seed=0)["text"] == SEED_0
    eventually(lambda: server.post("/v1/embeddings", body).ok)


def test_large_traces_take_turns_and_all_finish(server):
    body = {"trace": True, "ignore_eos": True, "max_tokens": 3000, "seed": 0}
    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(lambda _: server.post("/generate", body).content, range(8)))
    assert len(set(replies)) == 1 and len(json.loads(replies[0])["trace"]) == 3000
