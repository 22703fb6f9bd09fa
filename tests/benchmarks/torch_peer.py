"""The neural model in PyTorch. It runs under a Python that has torch, and prints JSON."""

import json
import sys
import time

import numpy as np
import torch
from torch import nn

given = np.load(sys.argv[1])
examples, held_out = (torch.from_numpy(given[name]).long() for name in ("examples", "held_out"))
size, dim, hidden, batch_size, sampled = given["sizes"].tolist()
rate, weight_decay, dropout = given["settings"].tolist()
context = examples.shape[1] - 1

torch.manual_seed(0)
network = nn.Sequential(
    nn.Embedding(size, dim),
    nn.Flatten(),
    nn.Dropout(dropout),
    nn.Linear(context * dim, hidden),
    nn.Tanh(),
    nn.Linear(hidden, size),
)
optimizer = torch.optim.AdamW(
    network.parameters(), rate, (0.9, 0.99), weight_decay=weight_decay, fused=True
)


def train():
    for batch in examples[torch.randperm(len(examples))].split(batch_size):
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(batch[:, :-1]), batch[:, -1]).backward()
        optimizer.step()


def score():
    for batch in held_out.split(batch_size):
        nn.functional.cross_entropy(network(batch[:, :-1]), batch[:, -1], reduction="none")


def sample():
    ids = [1] * context
    for _ in range(sampled):
        probabilities = network(torch.tensor([ids[-context:]])).softmax(-1)
        ids.append(torch.multinomial(probabilities, 1).item())


def best_of_two(job):
    times = []
    for _ in range(2):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


figures = {"pass": best_of_two(train)}
network.eval()
torch.set_num_threads(1)  # a worker of our server has one core
with torch.inference_mode():
    figures |= {"score": best_of_two(score), "sample": best_of_two(sample)}
    network.double()  # as nextword scores
    figures["score64"] = best_of_two(score)
print(json.dumps(figures))
