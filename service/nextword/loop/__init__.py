"""The loop that every language model runs. Start with `generate.py`.

text -> tokenize -> [ distribution -> decode -> append ] until stop or cap -> text
"""
