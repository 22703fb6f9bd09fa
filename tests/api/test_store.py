"""The rings of shared memory that hold stored responses."""

from hypothesis import given
from hypothesis import strategies as st

from nextword.api.http.store import Store

FIELDS = st.tuples(
    st.binary(min_size=1, max_size=20), st.binary(max_size=20), st.binary(max_size=9)
)


@given(st.lists(st.tuples(FIELDS, st.booleans()), max_size=40), st.integers(1, 12))
def test_the_newest_are_kept_whole_and_the_rest_are_gone(puts, max_records):
    store, records = Store(max_records, max_bytes=200), []
    for number, (fields, is_deleted) in enumerate(puts):
        key = f"<{number:14}>".encode()
        store.put(key, *fields)
        records.insert(0, (key, fields, is_deleted))
        if is_deleted:
            assert store.delete(key) and not store.delete(key)

        size = 0
        for age, (key, fields, is_deleted) in enumerate(records):
            size += sum(map(len, fields))
            found = tuple(store.get(key, field) for field in range(3))
            if is_deleted or age >= max_records or size > 200:
                assert found == (None,) * 3
            else:  # up to one record's worth is left unused at the ring's end
                assert found == fields or (size > 150 and found == (None,) * 3)
