"""Bigram tables: the model, its validator, and exact answers about its runs."""
