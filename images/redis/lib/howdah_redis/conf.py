"""The configuration file's format."""

from collections.abc import Iterable, Sequence

from howdah_redis.group import Group
from howdah_redis.paths import CONFIG, PASSWORD


def _word(value: object) -> str:
    plain = (chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in str(value).encode())
    return f'"{"".join(plain)}"'


def conf_of(lines: Iterable[Sequence[object]]) -> str:
    return "".join(" ".join(map(_word, line)) + "\n" for line in lines)


def write_conf(group: Group, lines: Iterable[Sequence[object]]) -> None:
    CONFIG.write_text(conf_of(lines))
    PASSWORD.write_text(group.password)
