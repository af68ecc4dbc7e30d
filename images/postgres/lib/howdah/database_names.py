"""A login sends a database's name as bytes that nothing converts, so it is read as bytes too."""

import os

# For pg_dumpall, since the same goes for the name of a role.
AS_BYTES = "--encoding=SQL_ASCII"
NAME_IN_HEX = "encode(convert_to(datname, current_setting('server_encoding')), 'hex')"


def from_hex(name: str) -> str:
    return os.fsdecode(bytes.fromhex(name))
