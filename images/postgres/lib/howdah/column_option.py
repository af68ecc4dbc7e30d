"""PostgreSQL 17.12 keeps a mark of its own, pg_attver, among the options of every column.

Its own pg_dump leaves that out. That of a version which does not know the mark, as 18.6 does not, writes it as an
option that its server then refuses. The mark is no setting of the user's, and such a server has no use for it.
"""

import re

HAS_MARKS = "SELECT EXISTS (SELECT FROM pg_attribute WHERE attoptions::text LIKE '%pg_attver=%')"
REMOVE_MARKS = """
UPDATE pg_attribute
SET attoptions = nullif(ARRAY(SELECT option FROM unnest(attoptions) option WHERE option NOT LIKE 'pg_attver=%'), '{}')
WHERE attrelid >= 16384 AND attoptions::text LIKE '%pg_attver=%'
"""
STATEMENT = re.compile(rb"^(ALTER (?:FOREIGN )?TABLE .* ALTER COLUMN .* SET \()([^()]*pg_attver=[^()]*)\);$", re.M)


def without_marks(script: bytes) -> bytes:
    """Of a schema that pg_dump has written. Every line keeps its number."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        others = [option for option in found[2].split(b", ") if not option.startswith(b"pg_attver=")]
        return found[1] + b", ".join(others) + b");" if others else b""

    return STATEMENT.sub(rewritten, script)
