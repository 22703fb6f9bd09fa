"""Exact answers about a table, beside the same figures from seeded runs.

`chain.py` reads a table as a Markov chain. `lengths.py` follows it step by step, `stopping.py`
sums it to infinity with the help of `solving/`, and `sampled.py` runs the real loop.
`summary.py` puts the answers together, and `drawing.py` draws the table.
"""
