"""The metrics in Prometheus's format, under the names that vLLM's dashboards look for."""

from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from nextword.api.monitoring import metrics
from nextword.loop.distribution import Floats

BY_MODEL = ["model_name"]
GAUGES = {
    metrics.RUNNING: ("vllm:num_requests_running", "Requests that are generating."),
    metrics.WAITING: ("vllm:num_requests_waiting", "Requests that are queued for a slot."),
}
COUNTERS = {
    metrics.PROMPT_TOKENS: ("vllm:prompt_tokens_total", "Prompt tokens read."),
    metrics.GENERATION_TOKENS: ("vllm:generation_tokens_total", "Tokens generated."),
}
HISTOGRAMS = {
    metrics.FIRST_TOKEN: ("vllm:time_to_first_token_seconds", "From arrival to the first token."),
    metrics.END_TO_END: ("vllm:e2e_request_latency_seconds", "From arrival to the last token."),
    metrics.PER_TOKEN: ("vllm:request_time_per_output_token_seconds", "Mean time between tokens."),
}
BOUNDS = [*(str(float(bound)) for bound in metrics.BUCKETS), "+Inf"]


class Totals(Collector):
    def __init__(self, by_model: Mapping[str, Floats]) -> None:
        self._by_model = by_model

    def collect(self) -> Iterator[Metric]:
        models = self._by_model.items()
        for kind, named in ((GaugeMetricFamily, GAUGES), (CounterMetricFamily, COUNTERS)):
            for place, (name, meaning) in named.items():
                family = kind(name, meaning, labels=BY_MODEL)
                for model, numbers in models:
                    family.add_metric([model], numbers[place])
                yield family

        labels = [*BY_MODEL, "finished_reason"]
        finished = CounterMetricFamily("vllm:request_success", "Choices finished.", labels=labels)
        for model, numbers in models:
            finished.add_metric([model, "stop"], numbers[metrics.STOPPED])
            finished.add_metric([model, "length"], numbers[metrics.CAPPED])
        yield finished

        for place, (name, meaning) in HISTOGRAMS.items():
            histogram = HistogramMetricFamily(name, meaning, labels=BY_MODEL)
            for model, numbers in models:
                counts = numbers[place + 1 : place + metrics.HISTOGRAM_SIZE].cumsum()
                histogram.add_metric(
                    [model], list(zip(BOUNDS, counts, strict=True)), numbers[place]
                )
            yield histogram


def exposition(by_model: Mapping[str, Floats]) -> bytes:
    registry = CollectorRegistry()
    registry.register(Totals(by_model))
    return generate_latest(registry)
