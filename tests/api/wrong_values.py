"""Sending a sound body again and again, each time with one of its values replaced."""

import requests

WRONG_VALUES = (None, -1, "", [[]], {"type": {}})


def statuses_for_wrong_values(server, path, body):
    assert server.post(path, body).status_code == 200
    statuses = set()
    with requests.Session() as session:
        session.trust_env = False  # looking for a proxy takes longer than the request
        for changed in _changes(body):
            status = session.post(server.url + path, json=changed, timeout=60).status_code
            assert status < 500, changed
            statuses.add(status)
    return statuses


def _changes(value):
    keys = range(len(value)) if isinstance(value, list) else value if type(value) is dict else ()
    for key in keys:
        for replacement in (*WRONG_VALUES, *_changes(value[key])):
            changed = value.copy()
            changed[key] = replacement
            yield changed
