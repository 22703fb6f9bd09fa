"""Training, opening, scoring and sampling, beside KenLM and markovify."""

from collections import deque
from itertools import islice

import kenlm
import markovify

from nextword.engine.request import NO_CAP
from nextword.loop.generate import generate
from nextword.loop.sampling import SamplingParams
from nextword.loop.scoring import score
from nextword.loop.tokenizer import NO_PROMPT
from nextword.models.formats import load_model
from nextword.models.vocabulary import END_ID
from tests.benchmarks.features import corpus_text
from tests.benchmarks.tools import (
    ALL_CORES,
    NEXTWORD,
    heading,
    on_cores,
    row,
    run_measured,
    seconds_for,
)
from tests.corpora import train_table
from tests.helpers import distribution_after

SAMPLED = 300_000


def against_kenlm_and_markovify(options, folder):
    lines = corpus_text(options).splitlines()
    for part in (lines[: len(lines) // 10], lines):
        # Every twelfth line is held out, since text that a model has seen is another job to score.
        held_out = part[::12]
        (folder / "all.txt").write_text("\n".join(part) + "\n")
        (folder / "rest.txt").write_text(
            "\n".join(line for n, line in enumerate(part) if n % 12) + "\n"
        )
        print(f"{sum(len(line.split()) for line in part):,} tokens:\n")
        heading("Work", "nextword", "Peer", "nextword's lead")
        _training(options, folder)
        _scoring(folder, held_out)
        _sampling(folder, part)
        print()


def _train(corpus, output):
    return run_measured(*NEXTWORD, "train", corpus, "-o", output, "--tokenizer=whitespace")


def _training(options, folder):
    corpus, ours, arpa, binary = (
        folder / n for n in ("all.txt", "m.safetensors", "m.arpa", "m.bin")
    )
    with on_cores(ALL_CORES):  # lmplz uses threads
        seconds, peak = min(_train(corpus, ours) for _ in range(3))
        mine = f"{seconds:.2f} s, {peak:,.0f} MB"
        if not options.lmplz:
            return row("Text to a loadable model", mine, "name lmplz with --lmplz", "")
        lmplz = [options.lmplz, "-o3", "-S2G", "-T", folder, "--text", corpus, "--arpa", arpa]
        counting, their_peak = min(run_measured(*lmplz, "--discount_fallback") for _ in range(3))
        build_binary = options.lmplz.with_name("build_binary")
        building, _ = min(run_measured(build_binary, arpa, binary) for _ in range(3))
    theirs = f"KenLM {counting:.2f} + {building:.2f} s, {their_peak:,.0f} MB"
    row("Text to a loadable model", mine, theirs, f"{(counting + building) / seconds:.2f}x")
    size, their_size = ours.stat().st_size / 1e6, binary.stat().st_size / 1e6
    row("Its file", f"{size:.0f} MB", f"KenLM {their_size:.0f} MB", f"{their_size / size:.2f}x")
    for work, path, their_path in (
        ("Opening it, ready to sample", ours, binary),
        ("Reading its ARPA", arpa, arpa),
    ):
        seconds = seconds_for(lambda path=path: distribution_after(load_model(path)), 2)
        theirs = seconds_for(lambda path=their_path: _kenlm(path), 2)
        row(work, f"{seconds:.3f} s", f"KenLM {theirs:.3f} s", f"{theirs / seconds:.2f}x")
    return None


def _kenlm(path):
    config = kenlm.Config()
    config.show_progress, config.arpa_complain = False, kenlm.ARPALoadComplain.NONE
    return kenlm.Model(str(path), config)


def _scoring(folder, lines):
    _train(folder / "rest.txt", folder / "rest.arpa")
    ours, theirs, text = (
        load_model(folder / "rest.arpa"),
        _kenlm(folder / "rest.arpa"),
        "\n".join(lines) + "\n",
    )
    count = len(ours.tokenizer.tokenize(text, NO_CAP))
    encode = ours.tokenizer.encode_after(NO_PROMPT, eos=True)
    rate = count / seconds_for(lambda: score(ours, NO_PROMPT, [encode(text, NO_CAP)]))
    for name, job in (
        ("`full_scores`", lambda: [list(theirs.full_scores(line)) for line in lines]),
        ("`score`, totals only,", lambda: [theirs.score(line) for line in lines]),
    ):
        _rates(
            f"Scoring {count:,} held-out tokens", rate, f"KenLM {name}", count / seconds_for(job)
        )


def _sampling(folder, lines):
    table = train_table(["\n".join(lines)], "whitespace")
    chain = markovify.Chain([line.split() for line in lines], state_size=1).compile()

    def walk():
        while True:
            yield from chain.gen()

    def ours():  # markovify yields no sentence ends, so ours are not counted either
        return sum(
            step[2] != END_ID
            for step in generate(table, NO_PROMPT, SamplingParams(0, SAMPLED, ignore_eos=True))
        )

    words = ours()
    theirs = words / seconds_for(lambda: deque(islice(walk(), words), 0), 5)
    _rates(
        "Sampling the bigram table",
        words / seconds_for(lambda: _drain(table, SAMPLED), 5),
        "markovify",
        theirs,
    )

    for name, filters, count in (
        ("plain", {}, 100_000),
        ("temperature 0.7, top-p 0.9", {"temperature": 0.7, "top_p": 0.9}, 20_000),
    ):
        model = load_model(folder / "m.safetensors")  # afresh, so that no row is cached
        distribution_after(model)
        seconds = seconds_for(lambda m=model, n=count, f=filters: _drain(m, n, **f), 1)
        row(f"Sampling the model from cold, {name}", f"{count / seconds:,.0f}/s", "", "")


def _drain(model, count, **filters):
    settings = SamplingParams(0, count, ignore_eos=True, **filters)
    deque(generate(model, NO_PROMPT, settings), 0)


def _rates(work, ours, peer, theirs):
    row(work, f"{ours:,.0f}/s", f"{peer} {theirs:,.0f}/s", f"{ours / theirs:.2f}x")
