import type { Grant } from '../api/postgres/database-spec.ts';
import type { GrantGroup } from '../builders/postgres/access/grant-groups.ts';
import { SECOND_LOGIN_MARK } from './access-catalog.ts';
import { literal, plpgsql, type Statement } from './sql.ts';

// What gives a database's groups their privileges. With nothing to mend it reads the catalog, and writes nothing.

type Privileges = Record<'DATABASE' | 'SCHEMAS' | 'TABLES' | 'SEQUENCES', string[]>;

const WRITE = ['SELECT', 'INSERT', 'UPDATE', 'DELETE'];
const PRIVILEGES: Record<Grant['access'], Privileges> = {
  read: { DATABASE: ['CONNECT'], SCHEMAS: ['USAGE'], TABLES: ['SELECT'], SEQUENCES: ['SELECT'] },
  write: { DATABASE: ['CONNECT'], SCHEMAS: ['USAGE'], TABLES: WRITE, SEQUENCES: ['SELECT', 'USAGE', 'UPDATE'] },
  owner: {
    DATABASE: ['CONNECT', 'TEMPORARY', 'CREATE'],
    SCHEMAS: ['USAGE', 'CREATE'],
    // A trigger runs as whoever writes, so that right comes only with the owner's own tables.
    TABLES: [...WRITE, 'TRUNCATE', 'REFERENCES'],
    SEQUENCES: ['SELECT', 'USAGE', 'UPDATE'],
  },
};

/** Each batch commits, so that no transaction runs out of locks, and what a timeout cuts short is not lost. */
const BATCH = 200;

type PrivilegedGroup = GrantGroup & Required<Pick<GrantGroup, 'access'>>;

function privilegesOf({ access, schema }: PrivilegedGroup, on: keyof Privileges): string[] {
  // On a database, CREATE is the right to make other schemas.
  return PRIVILEGES[access][on].filter((each) => !(schema && on === 'DATABASE' && each === 'CREATE'));
}

/** PostgreSQL records what a superuser grants as the owner's grant. */
function holds(acl: string, owner: string, privileges: string[]): string {
  const all = privileges.map((each) => `${acl} @> makeaclitem(grantee, ${owner}, '${each}', false)`);
  return `coalesce(${all.join(' AND ')}, false)`;
}

function block({ name, schema }: GrantGroup, body: string): Statement {
  const scope = schema ? `nspname = ${literal(schema)}` : "nspname !~ '^pg_' AND nspname <> 'information_schema'";
  const missing = schema && literal(`a grant names the schema "${schema}", which does not exist`);
  const sql = plpgsql(`
    DECLARE
      grantee oid := quote_ident(${literal(name)})::regrole;
      schemas oid[] := ARRAY(SELECT oid FROM pg_namespace WHERE ${scope});
      change text;
    BEGIN
      ${missing ? `IF schemas = '{}' THEN RAISE '%', ${missing}; END IF;` : ''}
      ${body}
    END`);
  return { about: schema ? `grant on ${schema}` : name, sql };
}

/** Runs each statement that the query gives. */
const runEach = (query: string): string => `FOR change IN ${query} LOOP EXECUTE change; COMMIT; END LOOP;`;

const granting = (privileges: string[], on: string, names: string): string =>
  `SELECT format('GRANT ${privileges.join(', ')} ON ${on} %s TO %s', ${names}, grantee::regrole)`;

function onSchemas(group: PrivilegedGroup): string {
  const [database, schemas] = [privilegesOf(group, 'DATABASE'), privilegesOf(group, 'SCHEMAS')];
  return [
    `${granting(database, 'DATABASE', 'quote_ident(datname)')} FROM pg_database
      WHERE datname = current_database() AND NOT ${holds('datacl', 'datdba', database)}`,
    `${granting(schemas, 'SCHEMA', 'quote_ident(nspname)')} FROM pg_namespace
      WHERE oid = ANY (schemas) AND NOT ${holds('nspacl', 'nspowner', schemas)}`,
  ]
    .map(runEach)
    .join('\n');
}

/** Default privileges belong to the role that makes an object, so each role that could make one gets them. */
function onLaterObjects(group: PrivilegedGroup, leaving: string[]): string {
  const { schema } = group;
  const isCreator = `rolname !~ '^(pg|howdah)_' AND rolname <> ALL (ARRAY[${leaving.map(literal).join(', ')}]::name[])
    AND shobj_description(r.oid, 'pg_authid') IS DISTINCT FROM '${SECOND_LOGIN_MARK}'
    AND (EXISTS (SELECT FROM unnest(schemas) s WHERE has_schema_privilege(r.oid, s, 'CREATE'))
      ${schema ? '' : "OR has_database_privilege(r.oid, current_database(), 'CREATE')"})`;
  const alter = (action: string): string =>
    `format('ALTER DEFAULT PRIVILEGES FOR ROLE %I %s ${action} %s', rolname,
      ${schema ? "'IN SCHEMA ' || schemas[1]::regnamespace" : "''"}, grantee::regrole)`;
  const kinds = Object.entries({ TABLES: 'r', SEQUENCES: 'S', ...(!schema && { SCHEMAS: 'n' }) });
  return kinds
    .flatMap(([on, type]) => {
      const privileges = privilegesOf(group, on as keyof Privileges);
      const isSet = (condition: string): string => `EXISTS (SELECT FROM pg_default_acl WHERE defaclrole = r.oid
        AND defaclnamespace = ${schema ? 'schemas[1]' : '0'} AND defaclobjtype = '${type}' AND ${condition})`;
      return [
        `SELECT ${alter(`GRANT ${privileges.join(', ')} ON ${on} TO`)} FROM pg_roles r
          WHERE ${isCreator} AND NOT ${isSet(holds('defaclacl', 'r.oid', privileges))}`,
        // They would keep that role from being dropped.
        `SELECT ${alter(`REVOKE ALL ON ${on} FROM`)} FROM pg_roles r
          WHERE ${isSet(holds('defaclacl', 'r.oid', privileges.slice(0, 1)))} AND NOT (${isCreator})`,
      ];
    })
    .map(runEach)
    .join('\n');
}

function onRelations(group: PrivilegedGroup): string {
  const kinds = [
    ['TABLE', 'rpvmf', privilegesOf(group, 'TABLES')],
    ['SEQUENCE', 'S', privilegesOf(group, 'SEQUENCES')],
  ] as const;
  return kinds
    .map(([on, relkinds, privileges]) =>
      runEach(`${granting(privileges, on, "string_agg(oid::regclass::text, ', ')")}
        FROM (SELECT oid, row_number() OVER () / ${BATCH} AS batch FROM pg_class
          WHERE relnamespace = ANY (schemas) AND strpos('${relkinds}', relkind::text) > 0
            AND NOT ${holds('relacl', 'relowner', privileges)}) lacking GROUP BY batch`),
    )
    .join('\n');
}

/**
 * A group that an extension's first privileges name stays, with no members: before 17, dropping it would leave a
 * database that cannot be dumped or upgraded.
 */
const removal = (name: string): Statement => ({
  about: name,
  sql: plpgsql(`
    DECLARE former regrole := quote_ident(${literal(name)});
    BEGIN
      IF NOT EXISTS (SELECT FROM pg_init_privs, aclexplode(initprivs) WHERE grantee = former) THEN
        EXECUTE format('REASSIGN OWNED BY %1$s TO %2$s; DROP OWNED BY %1$s; DROP ROLE %1$s', former,
          (SELECT datdba::regrole FROM pg_database WHERE datname = current_database()));
      END IF;
    END`),
});

/** `former` are the groups that no grant needs any more, and `leaving` the roles that are about to be dropped. */
export function privilegeChanges(groups: GrantGroup[], former: string[], leaving: string[]): Statement[] {
  const privileged = groups.filter((group): group is PrivilegedGroup => !!group.access);
  return [
    // The schemas of all come first, since they decide who can make objects.
    ...privileged.map((group) => block(group, onSchemas(group))),
    ...privileged.map((group) => block(group, onLaterObjects(group, leaving) + onRelations(group))),
    ...former.map(removal),
  ];
}
