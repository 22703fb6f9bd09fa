"""Strings in the named formats of JSON Schema, pydantic and zod.

Names and addresses come from the ranges that are reserved for examples, so a program that acts
on one reaches nobody.
"""

import base64
import datetime
import ipaddress
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import regex

from nextword.structured.prose import Prose

# In a template, {1-9} is a number in that range. See `_Fields` for the other fields.
FORMATS = {
    "date": "{day}",
    "time": "{0-23:02}:{0-59:02}:{0-59:02}Z",
    "date-time": "{date}T{time}",
    "duration": "PT{1-23}H{1-59}M",
    "zoneinfo": "{zone}",
    **dict.fromkeys(("email", "idn-email"), "{word}{0-99}@{domain}"),
    "name-email": "{Word} <{email}>",
    **dict.fromkeys(("hostname", "idn-hostname"), "{word}{0-99}.{domain}"),
    **dict.fromkeys(("uri", "url", "iri", "uri-template"), "https://{domain}/{path}"),
    **dict.fromkeys(("uri-reference", "iri-reference"), "{uri}"),
    "multi-host-uri": "postgresql://{hostname}/{word}",
    "uuid": "{uuid4}",
    **{f"uuid{version}": f"{{uuid {version}}}" for version in range(1, 9)},
    **dict.fromkeys(("ipv4", "ipvanyaddress"), "{network}.{1-254}"),
    **dict.fromkeys(("ipv4network", "ipvanynetwork"), "{network}.{subnet}/28"),
    **dict.fromkeys(("ipv4interface", "ipvanyinterface"), "{ipv4}/24"),
    "ipv6": "2001:db8::{1-65535:x}",
    "ipv6network": "2001:db8:{1-65535:x}::/48",
    "ipv6interface": "{ipv6}/64",
    **dict.fromkeys(("path", "file-path", "directory-path"), "{word}/{0-999}"),
    "json-pointer": "/{path}",
    "relative-json-pointer": "0/{path}",
    # Lower-case letters encode alike in both alphabets.
    **dict.fromkeys(("base64", "byte", "base64url"), "{encoded}"),
    "fraction": "{1-9}/{2-12}",
    "color": "#{rgb:06x}",
    "regex": "^{word}$",
}
LISTS = {
    "domain": ("example.com", "example.org", "example.net"),
    "network": ("192.0.2", "198.51.100", "203.0.113"),
    "subnet": tuple(map(str, range(0, 256, 16))),
    "zone": ("UTC", "Europe/Paris", "America/Chicago", "Asia/Tokyo"),
}


def write_format(name: str, rng: Random, prose: Prose) -> str:
    return FORMATS[name].format_map(_Fields(rng, prose))


@dataclass
class _Fields:
    rng: Random
    prose: Prose

    def __getitem__(self, field: str) -> object:
        rng, prose = self.rng, self.prose
        if field in FORMATS:
            return write_format(field, rng, prose)
        if field in LISTS:
            return rng.choice(LISTS[field])
        match field.split():
            case ["word"]:
                return prose.word()
            case ["Word"]:
                return prose.word().title()
            case ["encoded"]:
                return base64.b64encode(prose.word().encode()).decode()
            case ["day"]:
                return datetime.date(2015, 1, 1) + datetime.timedelta(days=rng.randrange(3650))
            case ["rgb"]:
                return rng.getrandbits(24)
            case ["uuid", version]:  # Python's own `version=` stops at 5
                text = str(uuid.UUID(int=rng.getrandbits(128), version=4))
                return f"{text[:14]}{version}{text[15:]}"
        return rng.randint(*map(int, field.split("-")))


# The rest of this file checks a string, for when a pattern must be met along with a format.
_HOST = r"[^\W_]++(?:-++[^\W_]++)*+(?:\.[^\W_]++(?:-++[^\W_]++)*+)*+"
_EMAIL = rf"[\w!#$%&'*+/=?^`{{|}}~-]++(?:\.[\w!#$%&'*+/=?^`{{|}}~-]++)*+@(?=.*\.){_HOST}"
_REFERENCE = r"(?:[\w.~:/?#\[\]@!$&'()*+,;=-]|%[0-9a-fA-F]{2})*+"
_DATE = r"(?!0000)\d{4}-\d\d-\d\d"
# zod calls a time without seconds or an offset by the same name, and pydantic accepts one.
_TIME = r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?:Z|[+-](?:[01]\d|2[0-3]):[0-5]\d)?"
_POINTER = r"(?:/(?:[^~/]|~[01])*+)*+"

# What a string must look like, and what must parse it. Any string will do for the other formats.
_SHAPES = {
    "date": _DATE,
    "time": _TIME,
    "date-time": f"{_DATE}T{_TIME}",
    "duration": r"P(?=.)(?:[\d.,]++[YMWD])*+(?:T(?:[\d.,]++[HMS])++)?",
    **dict.fromkeys(("email", "idn-email"), _EMAIL),
    "name-email": f"{_EMAIL}|[^<>]*+<{_EMAIL}>",
    **dict.fromkeys(("hostname", "idn-hostname"), _HOST),
    **dict.fromkeys(
        ("uri", "url", "iri", "multi-host-uri"),
        rf"[a-zA-Z][a-zA-Z\d+.-]*+:(?://[\w\[/]|(?<!http:)(?<!https:)(?!//)){_REFERENCE}",
    ),
    **dict.fromkeys(("uri-reference", "iri-reference"), _REFERENCE),
    **{
        name: rf"(?i)[\da-f]{{8}}-(?=....-{name[4:]})(?:[\da-f]{{4}}-){{3}}[\da-f]{{12}}"
        for name in FORMATS
        if name.startswith("uuid")
    },
    "json-pointer": _POINTER,
    "relative-json-pointer": rf"\d+(?:#|{_POINTER})",
    **dict.fromkeys(("base64", "byte"), r"(?=(?:....)*+$)[a-zA-Z\d+/]*+={0,2}"),
    "base64url": r"(?!(?:....)*+.$)[a-zA-Z\d_-]*+={0,2}",
    "fraction": r"[+-]?\d+(?:/0*+\d+|\.\d+)?",
}
_PARSERS: dict[str, Callable[[str], object]] = {
    "date": datetime.date.fromisoformat,
    "date-time": datetime.datetime.fromisoformat,
    **{
        f"ip{family}{kind}": getattr(ipaddress, f"IP{family}{kind.title() or 'Address'}")
        for family in ("v4", "v6")
        for kind in ("", "network", "interface")
    },
    "ipvanyaddress": ipaddress.ip_address,
    "ipvanynetwork": ipaddress.ip_network,
    "ipvanyinterface": ipaddress.ip_interface,
}


def is_in_format(text: str, names: list[str]) -> bool:
    try:
        for name in names:
            _PARSERS.get(name, str)(text)
    except ValueError:
        return False
    return all(regex.fullmatch(_SHAPES[name], text) for name in names if name in _SHAPES)
