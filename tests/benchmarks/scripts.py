"""What a scripted test costs beyond its requests, and how matching grows with a conversation."""

from functools import partial

from nextword.engine.request import Message
from nextword.shared import SharedFile
from nextword.simulation.rules import RuleInput
from nextword.simulation.scenario import read_scenario
from nextword.simulation.simulator import Simulator
from tests.benchmarks.tools import heading, pinned_server, row, seconds_for

TESTS = 200
RULE = {"match": {"contains": "ping"}, "reply": "pong"}
FLOWS = [{"match": {"regex": rf"task {n}\b"}, "steps": ["One.", "Two."]} for n in range(10)]


def cost_of_a_scripted_test(options, folder):
    def request():
        server.ok("/generate", model="assistant", prompt="ping")

    def test(rule):
        """The calls that the plugin makes for a test, around the same request."""
        server.reset()
        server.set_rules([rule])
        request()
        server.verify()
        server.verify()  # again, after the test's fixtures are torn down
        server.reset()

    def each_of(job):
        return seconds_for(lambda: [job() for _ in range(TESTS)], 3) / TESTS * 1000

    heading("A test with one rule and one request", "ms more than the request")
    with pinned_server("--testing") as server:
        server.set_rules([RULE])
        alone = each_of(request)
        for name, reply in [("A text", "pong"), ("A function", lambda _: "pong")]:
            row(name, f"{each_of(partial(test, RULE | {'reply': reply})) - alone:.1f}")

    print()
    heading("Messages", "ms to match ten flows")
    simulator = Simulator(read_scenario({"rules": FLOWS}), SharedFile(), "")
    for count in (100, 1000, 10_000):
        messages = [Message("assistant", "Go on."), Message("user", "A result.")] * (count // 2)
        asked = RuleInput("/v1/chat/completions", ("assistant",), messages)
        row(f"{count:,}", f"{seconds_for(partial(simulator.choose, asked), 3) * 1000:.1f}")
