"""The metrics in Prometheus's format, under the names that vLLM's dashboards look for."""

from collections.abc import Iterator, Mapping

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from nextword.api.monitoring import metrics
from nextword.loop.distribution import Floats

LABELS = ["model_name", "engine"]
ENGINE = "0"  # vLLM numbers the copies of a model in one server, and our workers count as one


class Totals(Collector):
    def __init__(self, by_model: Mapping[str, Floats], failures: Mapping[str, int]) -> None:
        self._failures = failures
        self._models = [([model, ENGINE], numbers) for model, numbers in by_model.items()]

    def collect(self) -> Iterator[Metric]:
        kinds = ((GaugeMetricFamily, metrics.GAUGES), (CounterMetricFamily, metrics.COUNTERS))
        for kind, named in kinds:
            for place, (name, meaning) in named.items():
                family = kind(f"vllm:{name}", meaning, labels=LABELS)
                for labels, numbers in self._models:
                    family.add_metric(labels, numbers[place])
                yield family

        by_reason = [*LABELS, "finished_reason"]
        finished = CounterMetricFamily("vllm:request_success", "Choices done.", labels=by_reason)
        for labels, numbers in self._models:
            finished.add_metric([*labels, "stop"], numbers[metrics.STOPPED])
            finished.add_metric([*labels, "length"], numbers[metrics.CAPPED])
        yield finished

        # vLLM has no such counter, so this one has our own prefix.
        failed = CounterMetricFamily("nextword:request_failure", "Errors sent.", labels=["status"])
        for status, count in sorted(self._failures.items()):
            failed.add_metric([status], count)
        yield failed

        for each, (name, meaning) in metrics.HISTOGRAMS.items():
            histogram = HistogramMetricFamily(f"vllm:{name}", meaning, labels=LABELS)
            bounds = [*(str(float(bound)) for bound in each.buckets), "+Inf"]
            for labels, numbers in self._models:
                counts = numbers[each.place + 1 : each.end].cumsum()
                buckets = list(zip(bounds, counts, strict=True))
                histogram.add_metric(labels, buckets, numbers[each.place])
            yield histogram


def exposition(by_model: Mapping[str, Floats], failures: Mapping[str, int]) -> bytes:
    registry = CollectorRegistry()
    registry.register(Totals(by_model, failures))
    return generate_latest(registry)
