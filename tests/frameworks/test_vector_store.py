import pytest
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_openai import OpenAIEmbeddings

from tests.passages import PASSAGES, QUESTIONS, count_right


@pytest.mark.parametrize(
    ("options", "sent_as", "right"),
    [({}, list, 23), ({"check_embedding_ctx_length": False}, str, 26)],
    ids=["token ids", "text"],
)
def test_a_vector_store_finds_the_right_passages(nextword_openai, options, sent_as, right):
    import litellm.litellm_core_utils.default_encoding  # noqa: F401  (tiktoken's files, offline)

    embeddings = OpenAIEmbeddings(model="text-embedding-3-small", **options)
    store = InMemoryVectorStore.from_texts(PASSAGES, embeddings)
    found = [store.similarity_search(question, k=1)[0].page_content for question in QUESTIONS]
    assert count_right(map(PASSAGES.index, found)) == right  # as docs/providers.md says
    assert isinstance(nextword_openai.requests[0].body["input"][0], sent_as)
