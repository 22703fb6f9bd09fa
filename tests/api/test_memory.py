"""A request's data is freed as it ends. A cycle would hold it until the collector next ran."""

import gc

import pytest

from nextword.api.app import create_app
from nextword.api.http.context import RequestContext, Service
from nextword.models.catalog import Catalog
from nextword.models.specs import BUNDLED
from nextword.simulation.scenario import read_scenario
from tests.helpers import HELLO

NO_NUMBER = {"type": "integer", "minimum": 3, "maximum": 2}
RULE = {"match": {"contains": "Fail"}, "reply": {"error": {"status": 418, "body": {}}}}


@pytest.fixture(scope="module")
def in_process():
    scenario = read_scenario({"rules": [RULE]})
    return create_app(
        Service(Catalog([BUNDLED])), scenario=scenario, access_log=False
    ).test_client()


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
