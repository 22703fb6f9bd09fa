import json
import os
import subprocess
import sys

import pytest

from tests.corpora import SAM
from tests.helpers import nextword


def test_the_summary_says_how_the_text_was_read(tmp_path):
    options = ["--lowercase", "--min-count=2"]
    summary = nextword("train", "-o", "m.arpa", *options, input=SAM, cwd=tmp_path).stdout
    assert "17 tokens in 3 sentences" in summary
    assert "by the tokenizer lines. For prose, use --tokenizer words." in summary
    assert "<unk> stands for 7 of the tokens" in summary
    scored = nextword("score", "I AM SAM", "--model=m.arpa", "--json", cwd=tmp_path).stdout
    assert json.loads(scored)["tokens"] == ["i", "am", "sam", "</s>"]


def test_a_list_of_names_gets_a_hint_to_use_characters(tmp_path):
    names = "emma\nolivia\nava\nmary jane\n"
    summary = nextword("train", "-o", "m.arpa", input=names, cwd=tmp_path).stdout
    assert summary.count("use --tokenizer") == summary.count("use --tokenizer characters") == 1


def test_a_model_that_would_get_stuck_on_rare_words_is_refused(tmp_path):
    options = ["--smoothing=none", "--min-count=2"]
    refused = nextword("train", "-o", "m.arpa", *options, input=SAM, cwd=tmp_path)
    assert "gets stuck wherever only rare words followed" in refused.stderr
    assert not (tmp_path / "m.arpa").exists()
    assert nextword("train", "-o", "m.json", *options, input=SAM, cwd=tmp_path).returncode == 0


def test_a_trained_model_named_without_its_ending_gets_a_hint(tmp_path):
    assert "its path with the ending" in nextword("generate", "--model=m", cwd=tmp_path).stderr


def test_the_summary_gives_the_v_that_add_k_uses(tmp_path):
    options = ["--order=2", "--smoothing=add-k"]
    summary = nextword("train", "-o", "m.arpa", *options, input=SAM, cwd=tmp_path).stdout
    assert "10 words and 3 markers; 13 1-grams" in summary
    assert "V = 12:" in summary
    scored = nextword("score", "I", "--no-eos", "--model=m.arpa", "--json", cwd=tmp_path).stdout
    assert json.loads(scored)["probability"] == pytest.approx((2 + 1) / (3 + 12))


def test_the_output_never_replaces_standard_input(tmp_path):
    own = tmp_path / "own.json"
    own.write_text(SAM)
    with own.open() as text:
        assert "would replace an input" in nextword("train", "-o", own, stdin=text).stderr
    assert own.read_text() == SAM


def test_the_longest_name_is_written(tmp_path):
    name = "n" * 250 + ".json"
    assert nextword("train", "-o", name, input=SAM, cwd=tmp_path).returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_output_that_cannot_be_a_file_gets_a_message(tmp_path):
    (tmp_path / "loop.json").symlink_to("loop.json")
    os.mkfifo(tmp_path / "pipe.json")
    for name in ("loop.json", "pipe.json", "n" * 300 + ".json"):
        refusal = nextword("train", "-o", name, input=SAM, cwd=tmp_path).stderr
        assert refusal.startswith("Error: Cannot write")
    assert (tmp_path / "loop.json").is_symlink()


def test_a_read_only_folder_is_refused_before_the_first_epoch(tmp_path):
    tmp_path.chmod(0o555)
    # Root may write anywhere, unless it gives that right up.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*as_user, sys.executable, "-m", "nextword", "train", "--kind=neural", "-o"]
    done = subprocess.run(
        [*command, tmp_path / "m.safetensors"], input=SAM, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "Error: Cannot write 'm.safetensors': Permission denied.\n"


def test_a_bad_size_limit_gets_a_message():
    refusal = nextword("generate", env=os.environ | {"NEXTWORD_MAX_FILE_BYTES": "2GB"}).stderr
    assert refusal.startswith("Error: NEXTWORD_MAX_FILE_BYTES is '2GB'.")
