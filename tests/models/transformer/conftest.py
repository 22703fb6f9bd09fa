import pytest

from nextword.models import transformer
from tests.tiny_llama import make_tiny_llama


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    return make_tiny_llama(tmp_path_factory.mktemp("models") / "Tiny-Llama")


@pytest.fixture
def model(folder):
    """Freshly loaded, so that its prefix cache is empty."""
    return transformer.load(folder)


@pytest.fixture
def make(tmp_path):
    return lambda **options: transformer.load(make_tiny_llama(tmp_path / "llama", **options))
