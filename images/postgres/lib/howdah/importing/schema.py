"""Notices changes of the schema, which logical replication does not carry."""

from howdah.importing.server import Server, readable
from howdah.importing.tables import COLUMNS, RELATIONS, USERS_SCHEMA, in_no_extension

# By each object's kind and name, a hash of its definition.
Definitions = dict[str, str]

# These read the same in every version, and rows cannot be applied unless they are equal.
EXACT_KINDS = ("table ", "enum ")
# These read the same too, but may be changed on this side alone.
STABLE_KINDS = ("rights on ", "sequence ", "schema ")


def _in_schema(catalog: str, namespace: str) -> str:
    own = f"SELECT oid FROM pg_namespace WHERE {USERS_SCHEMA}"
    return f"{catalog} o WHERE {namespace} IN ({own}) AND {in_no_extension(catalog, 'o.oid')}"


def _grants(acl: str, owner: str) -> str:
    return f"""ARRAY(
      SELECT grantee::regrole || privilege_type || is_grantable FROM aclexplode({acl})
      WHERE grantee <> {owner} AND privilege_type <> 'MAINTAIN' AND pg_get_userbyid(grantee) !~ '^howdah_'
      ORDER BY (grantee::regrole || privilege_type) COLLATE "C")"""


RELATION = "c.oid::regclass"
OBJECTS = [
    f"""SELECT 'table ' || {RELATION}, concat(relkind, relpersistence, relispartition, ARRAY(
      SELECT concat_ws(' ', attname, format_type(atttypid, atttypmod), attnotnull, attgenerated) {COLUMNS}
        ORDER BY attname))
      FROM {RELATIONS} WHERE relkind IN ('r', 'p', 'c')""",
    f"""SELECT 'options of ' || {RELATION}, concat(relrowsecurity, relforcerowsecurity, pg_get_expr(relpartbound,
      c.oid),
      ARRAY(SELECT attname || attidentity::text {COLUMNS} AND attidentity <> '' ORDER BY attname), ARRAY(
        SELECT attname || pg_get_expr(adbin, adrelid) FROM pg_attrdef JOIN pg_attribute ON attrelid = adrelid
          AND attnum = adnum
        WHERE adrelid = c.oid ORDER BY attname))
      FROM {RELATIONS} WHERE relkind IN ('r', 'p')""",
    f"""SELECT 'rights on ' || {RELATION}, concat(relowner::regrole, {_grants("relacl", "relowner")})
      FROM {RELATIONS} WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')""",
    f"SELECT 'view ' || {RELATION}, pg_get_viewdef(c.oid) FROM {RELATIONS} WHERE relkind IN ('v', 'm')",
    f"""SELECT 'index ' || {RELATION}, pg_get_indexdef(c.oid) FROM {RELATIONS}
      JOIN pg_index ON indexrelid = c.oid WHERE indisvalid""",
    f"""SELECT 'sequence ' || {RELATION}, concat_ws(' ', seqtypid, seqincrement, seqmin, seqmax, seqcycle)
      FROM {RELATIONS} JOIN pg_sequence ON seqrelid = c.oid""",
    f"""SELECT format('constraint %I on %s', conname, {RELATION}), pg_get_constraintdef(k.oid) FROM {RELATIONS}
      JOIN pg_constraint k ON conrelid = c.oid WHERE contype NOT IN ('n', 't') AND conparentid = 0""",
    f"""SELECT format('trigger %I on %s', tgname, {RELATION}), pg_get_triggerdef(t.oid) || tgenabled::text
      FROM {RELATIONS} JOIN pg_trigger t ON tgrelid = c.oid WHERE NOT tgisinternal""",
    f"""SELECT format('policy %I on %s', polname, {RELATION}), concat(polcmd, polpermissive, polroles::regrole[],
      pg_get_expr(polqual, c.oid), pg_get_expr(polwithcheck, c.oid)) FROM {RELATIONS}
        JOIN pg_policy ON polrelid = c.oid""",
    f"""SELECT 'function ' || o.oid::regprocedure, concat(prosrc, to_jsonb(o) ->> 'prosqlbody',
      prorettype::regtype, prosecdef)
      FROM {_in_schema("pg_proc", "pronamespace")} AND prolang <> 12""",
    f"""SELECT 'enum ' || o.oid::regtype, ARRAY(SELECT enumlabel FROM pg_enum WHERE enumtypid = o.oid
      ORDER BY enumsortorder)::text
      FROM {_in_schema("pg_type", "typnamespace")} AND typtype = 'e'""",
    f"""SELECT 'domain ' || o.oid::regtype, concat(format_type(typbasetype, typtypmod), typnotnull, ARRAY(
      SELECT pg_get_constraintdef(k.oid) FROM pg_constraint k WHERE contypid = o.oid AND contype = 'c'
        ORDER BY conname))
      FROM {_in_schema("pg_type", "typnamespace")} AND typtype = 'd'""",
    f"""SELECT 'schema ' || o.oid::regnamespace, {_grants("nspacl", "nspowner")}::text
      FROM {_in_schema("pg_namespace", "o.oid")}""",
    "SELECT 'extension ' || quote_ident(extname), extversion FROM pg_extension",
]
DEFINITIONS = (
    f'SELECT name, hashtextextended(text COLLATE "C", 0)::text FROM ({" UNION ALL ".join(OBJECTS)}) o (name, text)'
)


def definitions_of(server: Server, database: str) -> Definitions:
    return dict(server.rows(database, DEFINITIONS))


def _describe(name: str, theirs: str | None, ours: str | None) -> str:
    how = "is on one side only" if None in (theirs, ours) else "differs"
    return f"{readable(name)} {how}"


def compare(theirs: Definitions, ours: Definitions, agreed: dict[str, list[str | None]]) -> list[str]:
    """Names what has changed on the publisher alone, and notes in `agreed` what has changed on both sides.

    Two versions may word one definition differently, so `agreed` has each side's as it was when they last matched.
    """
    changes = []
    for name in sorted(theirs.keys() | agreed.keys()):
        now = [theirs.get(name), ours.get(name)]
        was = agreed.get(name, [None, None])
        is_exact = name.startswith(EXACT_KINDS) and now[0] is not None
        on_both_sides = None not in now and now[0] != was[0] and now[1] != was[1]
        is_worded_freely = not name.startswith(EXACT_KINDS + STABLE_KINDS)
        if now[0] == now[1] or (on_both_sides and is_worded_freely):
            agreed[name] = now
        elif is_exact or now[0] != was[0]:
            changes.append(_describe(name, *now))
    # The rest follows from these.
    own = [each for each in changes if not (each.startswith(("options of", "rights on")) and each.endswith("only"))]
    return own or changes


def missing_roles(source: Server, own: Server, database: str) -> set[str]:
    """They hold up nothing, since a server may have other tenants, or logins that come and go."""
    roles = "SELECT rolname FROM pg_roles WHERE rolname !~ '^(pg_|howdah_)'"
    return set(source.column(database, roles)) - set(own.column(database, roles))
