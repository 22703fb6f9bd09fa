"""The rings of shared memory that hold stored responses."""

from hypothesis import given
from hypothesis import strategies as st

from nextword.api.http.store import Record, Store

FIELDS = st.tuples(st.binary(max_size=20), st.binary(max_size=20), st.binary(max_size=9))
EARLIER = st.none() | st.integers(1, 4)  # how many records ago
MAX_BYTES, LARGEST = 400, 49


def key_of(number):
    return f"<{number:14}>".encode()


@given(st.lists(st.tuples(FIELDS, EARLIER, EARLIER), max_size=40), st.integers(1, 12))
def test_a_chain_is_whole_or_gone_and_a_new_one_is_whole(puts, max_records):
    store, chains, deleted = Store(max_records, MAX_BYTES), {}, set()
    for number, (fields, parent, victim) in enumerate(puts):
        record, parent_key = Record(key_of(number), *fields), parent and key_of(number - parent)
        if parent and store.put(record, parent_key):
            chains[record.key] = [*chains[parent_key], record]
        else:
            assert store.put(record)
            chains[record.key] = [record]
        if victim and store.delete(key_of(number - victim)):
            deleted.add(key_of(number - victim))

        size = 0
        for age, (key, chain) in enumerate(reversed(chains.items())):
            size += sum(map(len, chain[-1][1:]))
            found = store.chain(key)
            assert store.get(key) == (found[-1] if found else None)
            if key in deleted or age >= max_records or size > MAX_BYTES:
                assert found == [] and not store.delete(key)
            elif age <= max_records / 2 and size + LARGEST <= MAX_BYTES / 2:
                assert found == chain  # up to one record's worth is unused at the ring's end
            else:
                assert found in (chain, [])


def test_deleted_text_is_erased_once_nothing_continues_it():
    store = Store(8, MAX_BYTES)
    store.put(Record(key_of(0), b"secret", b"", b""))
    for child in (1, 2):
        store.put(Record(key_of(child), b"more", b"", b""), key_of(0))
    for number in range(3):
        assert b"secret" in store._bytes[:]
        store.delete(key_of(number))
    assert not any(store._bytes[:])
