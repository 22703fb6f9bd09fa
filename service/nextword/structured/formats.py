"""Strings in the named formats of JSON Schema, pydantic and zod.

Names and addresses come from the ranges that are reserved for examples, so a program that acts
on one reaches nobody.
"""

import base64
import datetime
import ipaddress
import uuid
from collections.abc import Callable
from functools import partial
from random import Random

import regex

from nextword.structured.prose import Prose

Format = Callable[[Random, Prose], str]

DOMAINS = ("example.com", "example.org", "example.net")
IPV4_NETWORKS = ("192.0.2", "198.51.100", "203.0.113")
TIME_ZONES = ("UTC", "Europe/Paris", "America/Chicago", "Asia/Tokyo")


def _date(rng: Random, prose: Prose) -> str:
    return str(datetime.date(2015, 1, 1) + datetime.timedelta(days=rng.randrange(3650)))


def _time(rng: Random, prose: Prose) -> str:
    return f"{rng.randrange(24):02}:{rng.randrange(60):02}:{rng.randrange(60):02}Z"


def _email(rng: Random, prose: Prose) -> str:
    return f"{prose.word()}{rng.randrange(100)}@{rng.choice(DOMAINS)}"


def _hostname(rng: Random, prose: Prose) -> str:
    return f"{prose.word()}{rng.randrange(100)}.{rng.choice(DOMAINS)}"


def _uri(rng: Random, prose: Prose) -> str:
    return f"https://{rng.choice(DOMAINS)}{_path(rng, prose)}"


def _path(rng: Random, prose: Prose) -> str:
    return f"/{prose.word()}/{rng.randrange(1000)}"


def _relative_path(rng: Random, prose: Prose) -> str:
    return _path(rng, prose)[1:]


def _uuid(version: int, rng: Random, prose: Prose) -> str:
    # Python's own `version=` stops at 5, so the version digit is written in afterwards.
    text = str(uuid.UUID(int=rng.getrandbits(128), version=4))
    return f"{text[:14]}{version}{text[15:]}"


def _ipv4(rng: Random, prose: Prose) -> str:
    return f"{rng.choice(IPV4_NETWORKS)}.{rng.randint(1, 254)}"


def _ipv6(rng: Random, prose: Prose) -> str:
    return f"2001:db8::{rng.randint(1, 0xFFFF):x}"


def _ipv4_network(rng: Random, prose: Prose) -> str:
    return f"{rng.choice(IPV4_NETWORKS)}.{16 * rng.randrange(16)}/28"


def _ipv4_interface(rng: Random, prose: Prose) -> str:
    return f"{_ipv4(rng, prose)}/24"


def _base64(encode: Callable[[bytes], bytes], rng: Random, prose: Prose) -> str:
    return encode(prose.word().encode()).decode()


FORMATS: dict[str, Format] = {
    "date": _date,
    "time": _time,
    "date-time": lambda rng, prose: f"{_date(rng, prose)}T{_time(rng, prose)}",
    "duration": lambda rng, prose: f"PT{rng.randint(1, 23)}H{rng.randint(1, 59)}M",
    "zoneinfo": lambda rng, prose: rng.choice(TIME_ZONES),
    **dict.fromkeys(("email", "idn-email"), _email),
    "name-email": lambda rng, prose: f"{prose.word().title()} <{_email(rng, prose)}>",
    **dict.fromkeys(("hostname", "idn-hostname"), _hostname),
    **dict.fromkeys(("uri", "url", "uri-reference", "uri-template", "iri", "iri-reference"), _uri),
    "multi-host-uri": lambda rng, prose: f"postgresql://{_hostname(rng, prose)}/{prose.word()}",
    "uuid": partial(_uuid, 4),
    **{f"uuid{version}": partial(_uuid, version) for version in range(1, 9)},
    **dict.fromkeys(("ipv4", "ipvanyaddress"), _ipv4),
    **dict.fromkeys(("ipv4network", "ipvanynetwork"), _ipv4_network),
    **dict.fromkeys(("ipv4interface", "ipvanyinterface"), _ipv4_interface),
    "ipv6": _ipv6,
    "ipv6network": lambda rng, prose: f"2001:db8:{rng.randint(1, 0xFFFF):x}::/48",
    "ipv6interface": lambda rng, prose: f"{_ipv6(rng, prose)}/64",
    **dict.fromkeys(("path", "file-path", "directory-path"), _relative_path),
    "json-pointer": _path,
    "relative-json-pointer": lambda rng, prose: f"0{_path(rng, prose)}",
    **dict.fromkeys(("base64", "byte"), partial(_base64, base64.b64encode)),
    "base64url": partial(_base64, base64.urlsafe_b64encode),
    "fraction": lambda rng, prose: f"{rng.randint(1, 9)}/{rng.randint(2, 12)}",
    "color": lambda rng, prose: f"#{rng.getrandbits(24):06x}",
    "regex": lambda rng, prose: f"^{prose.word()}$",
}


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
