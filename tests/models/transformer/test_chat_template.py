"""Chat templates are found and rendered as transformers does it."""

import json

import pytest

from nextword.errors import NextwordError
from nextword.models.transformer import hub
from nextword.models.transformer.user_network import NetworkModel
from tests.helpers import HELLO
from tests.tiny_llama import make_tiny_llama

TOOLS = [{"type": "function", "function": {"name": "find"}}]


def render(folder, tools=(), messages=HELLO):
    return NetworkModel(None, folder).chat_template.apply(messages, list(tools), False, 999).text


def test_generation_blocks_and_named_tokens(tmp_path):
    template = "{% generation %}{{ messages | length }}{% endgeneration %}{{ pad_token }}"
    make_tiny_llama(tmp_path, template=template)
    (tmp_path / "special_tokens_map.json").write_text(json.dumps({"pad_token": "<s>"}))
    assert render(tmp_path) == "1<s>"


def test_the_template_named_tool_use_is_for_tools(tmp_path):
    named = {"default": "plain", "tool_use": "{{ tools[0].function.name }}"}
    make_tiny_llama(tmp_path, template=[{"name": k, "template": v} for k, v in named.items()])
    assert (render(tmp_path), render(tmp_path, TOOLS)) == ("plain", "find")

    (tmp_path / "chat_template.jinja").write_text("from a file")
    (tmp_path / "additional_chat_templates").mkdir()
    (tmp_path / "additional_chat_templates/tool_use.jinja").write_text("from another")
    assert (render(tmp_path), render(tmp_path, TOOLS)) == ("from a file", "from another")


def test_an_empty_template_is_an_error(tmp_path):
    (make_tiny_llama(tmp_path) / "chat_template.jinja").write_text("\n")
    with pytest.raises(NextwordError, match="is empty"):
        render(tmp_path)


def test_huge_or_deep_tools_are_not_rendered(tmp_path):
    make_tiny_llama(tmp_path, template="{{ tools | tojson(indent=4) }}")
    with pytest.raises(NextwordError, match="over 1,048,576 characters"):
        render(tmp_path, TOOLS * 50_000)
    with pytest.raises(NextwordError, match="100 levels deep"):
        render(tmp_path, [json.loads("[" * 200 + "]" * 200)])


def test_a_download_that_lacks_the_tokenizers_settings_is_finished(tmp_path, monkeypatch):
    settings = make_tiny_llama(tmp_path) / "tokenizer_config.json"
    content = settings.read_text()
    settings.unlink()

    def download(repo_id, allow_patterns, local_files_only=False, dry_run=False):
        if settings.name in allow_patterns and not local_files_only:
            settings.write_text(content)
        return [] if dry_run else str(tmp_path)

    monkeypatch.setattr(hub, "snapshot_download", download)
    assert render(hub.snapshot("Owner/Name")).startswith("<|im_start|>user")
