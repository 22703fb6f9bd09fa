"""Behaving like a production server on demand: latency, queues, faults and scripted replies.

Nothing here generates text or speaks HTTP. `Simulator.plan` says what should happen to a
request, and `playback.py` wraps the engine's events to carry that out.
"""
