"""The metrics: counting them, and writing them out for Prometheus."""
