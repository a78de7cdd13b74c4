"""Prometheus metrics. A label is only ever one of our own routes or a status, never something a client typed."""

import time
from collections.abc import Collection
from functools import cache

from prometheus_client import CollectorRegistry, Gauge, Histogram, ProcessCollector

from cohits.service.model import Model

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    def __init__(self, model: Model, routes: Collection[str]) -> None:
        self.registry = CollectorRegistry()
        self._routes = routes
        seconds = Histogram(
            "cohits_request_seconds", "Time to answer", ["route", "status"], buckets=_BUCKETS, registry=self.registry
        )
        self._series = cache(seconds.labels)
        ProcessCollector(registry=self.registry)
        for name, meaning, value in (
            ("lag_seconds", "Time since the model last held every write", lambda: time.monotonic() - model.level_at),
            ("fit_seconds", "Time that the last fit took", lambda: model.fit_seconds),
            ("articles", "Articles in the model", lambda: len(model.recommender().graph.catalogue)),
            ("readers", "Readers in the model", lambda: len(model.recommender().graph.readers)),
            ("edges", "Pairs of reader and article in the model", lambda: len(model.recommender().graph.articles)),
        ):
            Gauge(f"cohits_model_{name}", meaning, registry=self.registry).set_function(value)

    def observe(self, path: str, status: int, seconds: float) -> None:
        self._series(path if path in self._routes else "other", status).observe(seconds)
