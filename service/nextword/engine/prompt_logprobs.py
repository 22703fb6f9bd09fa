"""vLLM's `prompt_logprobs`: each token of a prompt by its id, with its rank and alternatives."""

import orjson

from nextword.background import check_cancelled, in_own_thread, in_thread
from nextword.engine.generation import Generation
from nextword.loop.logprobs import MAX_LISTED_LENGTH, likeliest
from nextword.loop.model import Model
from nextword.loop.tokenizer import NO_PROMPT, Encoding

Entries = list[orjson.Fragment | None]


def prompt_logprobs(generation: Generation, top: int, log_zero: float) -> list[Entries]:
    """For each token of each prompt: its own id and those of the `top` likeliest, described."""
    request, prompts = generation.request, generation.prompts
    tokens = request.n * sum(len(prompt.tokens) for prompt in prompts)
    generation.limits.check_totals(tokens, top + 1, "prompt_logprobs")

    def score() -> list[Entries]:
        request.model.prefill(prompts)
        return [_entries(request.model, prompt, top, log_zero) for prompt in prompts]

    return in_own_thread(score) if request.model.runs_in_thread else in_thread(score)


def _entries(model: Model, prompt: Encoding, top: int, log_zero: float) -> Entries:
    entries: Entries = []
    detokenizer = model.tokenizer.detokenizer(NO_PROMPT)
    steps = model.teacher_force(NO_PROMPT, prompt)
    for token, typed, (dist, logprob) in zip(
        prompt.ids.tolist(), prompt.tokens, steps, strict=True
    ):
        check_cancelled()
        # vLLM has the prompt's own token first. After an unseen context, nothing has a rank.
        ranked: dict[int, tuple[float, int | None]] = {token: (max(logprob, log_zero), None)}
        if dist:
            # The margin keeps a rounding error from ranking a token below itself.
            above = (dist.logits() - dist.log_total > logprob + 1e-9).sum()
            ranked[token] = max(logprob, log_zero), int(above) + 1
            for rank, (other, value) in enumerate(map(dist.entry, likeliest(dist, top)), 1):
                ranked[other] = value, rank
        entry = {
            str(each): {
                "logprob": value,
                "rank": rank,
                "decoded_token": detokenizer.peek(each).decode(errors="replace")[
                    :MAX_LISTED_LENGTH
                ],
            }
            for each, (value, rank) in ranked.items()
        }
        # As at vLLM, nothing is said of the very first token.
        entries.append(orjson.Fragment(orjson.dumps(entry).decode()) if entries else None)
        detokenizer.add((token,), (typed,))
    return entries
