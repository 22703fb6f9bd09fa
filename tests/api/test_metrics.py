"""The metrics that vLLM's dashboard reads."""

from concurrent.futures import ThreadPoolExecutor

from prometheus_client.parser import text_string_to_metric_families

from tests.helpers import HELLO, eventually

ON_THE_DASHBOARD = """
    e2e_request_latency_seconds inter_token_latency_seconds time_to_first_token_seconds
    request_time_per_output_token_seconds request_queue_time_seconds request_prefill_time_seconds
    request_decode_time_seconds request_prompt_tokens request_generation_tokens
    request_max_num_generation_tokens num_requests_running num_requests_waiting prompt_tokens
    generation_tokens request_success"""


def growth(server, job, *names):
    before = [server.metric(name) for name in names]
    job()
    return [server.metric(name) - was for name, was in zip(names, before, strict=True)]


def test_names_labels_and_buckets(server):
    families = text_string_to_metric_families(server.get("/metrics").text)
    families = [each for each in families if each.name != "nextword:request_failure"]
    assert {each.name for each in families} == {f"vllm:{n}" for n in ON_THE_DASHBOARD.split()}
    assert {sample.labels["engine"] for each in families for sample in each.samples} == {"0"}
    for name, bound in [("time_to_first_token", "0.04"), ("e2e_request_latency", "7680.0")]:
        assert f'{name}_seconds_bucket{{engine="0",le="{bound}",' in server.get("/metrics").text


def test_failures_are_counted_by_status_over_all_workers(start_server):
    server = start_server("--ttft-ms=0", "--workers=2")
    faults = ["429", "429", "503", "error:1", "stall:1"]
    with ThreadPoolExecutor(5) as pool:
        for fault in faults:
            pool.submit(
                server.post, "/generate", {"stream": True}, headers={"X-Nextword-Fault": fault}
            )
    server.get("/nowhere")
    lines = server.get("/metrics").text.splitlines()
    assert [line for line in lines if line.startswith("nextword:")] == [
        f'nextword:request_failure_total{{status="{status}"}} {count}.0'
        for status, count in [(404, 1), (429, 2), (500, 1), (503, 1)]
    ]


def test_each_gap_between_tokens_is_counted_once(scripted):
    body = {"messages": HELLO, "n": 2, "max_tokens": 50, "ignore_eos": True}
    assert growth(
        scripted,
        lambda: scripted.ok("/v1/chat/completions", **body),
        "inter_token_latency_seconds_count",
        "request_generation_tokens_sum",
        "request_max_num_generation_tokens_sum",
        "request_prompt_tokens_sum",
        "request_queue_time_seconds_count",
        "request_queue_time_seconds_sum",
    ) == [98, 100, 50, 1, 1, 0]


def test_a_stall_shows_as_one_long_gap(scripted):
    def long_gaps():
        name = "inter_token_latency_seconds_bucket"
        return scripted.metric(name, le="+Inf") - scripted.metric(name, le="0.1")

    before = long_gaps()
    scripted.set_rules([{"reply": {"fault": "stall:150:1"}}])
    scripted.ok("/generate", seed=0, max_tokens=2)
    assert long_gaps() - before == 1


def test_the_wait_for_a_slot_is_queue_time(scripted):
    scripted.set_rules(latency={"slots": 1, "queue": 1, "itl_ms": 20})
    endless = {"ignore_eos": True, "max_tokens": 30_000, "stream": True}

    def wait_in_line():
        with ThreadPoolExecutor() as pool, scripted.post("/generate", endless, stream=True):
            pool.submit(scripted.ok, "/generate", max_tokens=1)
            eventually(lambda: scripted.metric("num_requests_waiting") == 1)

    phases = [f"request_{each}_time_seconds_sum" for each in ("queue", "prefill", "decode")]
    whole, *parts = growth(scripted, wait_in_line, "e2e_request_latency_seconds_sum", *phases)
    assert parts[0] > 0 and abs(whole - sum(parts)) < 1e-6


def test_counts_outlive_a_worker(start_server):
    server = start_server()
    server.ok("/generate", seed=0, max_tokens=2)
    server.ok("/generate", model="paragraph", seed=0, max_tokens=1)
    (worker,) = server.workers
    worker.kill()
    eventually(lambda: server.workers not in ([], [worker]))
    server.ok("/generate", seed=0, max_tokens=4)
    assert server.metric("generation_tokens_total") == 7
    assert "Traceback" not in server.log
