"""Backoff n-gram models: their arrays, how they are sampled, and how they are trained."""
