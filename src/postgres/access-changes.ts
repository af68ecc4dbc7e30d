import { PEOPLE_ROLE } from '../api/postgres/names.ts';
import { type Attributes, attributesOf } from '../api/postgres/role-spec.ts';
import type { WantedDatabase, WantedRole } from '../builders/postgres/access/wanted-access.ts';
import { settingsOf } from '../builders/postgres/configuration/parameters.ts';
import { canonical } from '../lib/digest.ts';
import { type Catalog, type FoundRole, PERSON_MARK } from './access-catalog.ts';
import { scramVerifier, verifies } from './scram.ts';
import { identifier, literal, type Statement } from './sql.ts';

// The SQL that takes a catalog to what is wanted. With nothing to mend, there is none.

export interface Access {
  roles: (WantedRole & { password?: string })[];
  databases: WantedDatabase[];
  /** Every team was read, so a personal login that is not among `roles` has left. */
  knowsEveryone: boolean;
  /** Before 16, a membership has no options of its own, and one grantor. */
  version: number;
}

export const aboutRole = (name: string): string => `role ${name}`;
export const aboutDatabase = (name: string): string => `database ${name}`;

/** PostgreSQL would take the text of one of these for a single name. */
const LISTS = ['search_path', 'temp_tablespaces', 'session_preload_libraries', 'local_preload_libraries'];

function itemsOf(name: string, value: string): string[] {
  if (!LISTS.includes(name)) return [value];
  const items = [...value.matchAll(/"((?:[^"]|"")*)"|[^,\s][^,]*/g)].map(
    ([bare, quoted]) => quoted?.replaceAll('""', '"') ?? bare.trim(),
  );
  return items.length > 0 ? items : [''];
}

const flagOf = ([name, on]: [string, boolean]): string => `${on ? '' : 'NO'}${name.toUpperCase()}`;

function definition(role: Access['roles'][number], found?: FoundRole): string[] {
  const name = identifier(role.name);
  const differing = Object.entries(attributesOf(role.flags)).filter(
    ([attribute, on]) => !found || (on !== found.attributes[attribute as keyof Attributes] && (on || !role.additive)),
  );
  const isStale = role.password && !verifies(found?.verifier, role.password);
  const options = [
    ...differing.map(flagOf),
    ...(isStale ? [`PASSWORD ${literal(scramVerifier(role.password ?? ''))}`] : []),
  ];
  const statements = [
    ...(options.length > 0 ? [`${found ? 'ALTER' : 'CREATE'} ROLE ${name} ${options.join(' ')}`] : []),
    ...(!!role.person === !!found?.person
      ? []
      : [`COMMENT ON ROLE ${name} IS ${role.person ? literal(PERSON_MARK) : 'NULL'}`]),
  ];
  // In one transaction, so that no person is ever without the mark.
  return statements.length > 0 ? [statements.join(' \\; ')] : [];
}

const revoke = (member: string, { role, grantor }: FoundRole['grants'][number], version: number): string =>
  `REVOKE ${identifier(role)} FROM ${identifier(member)}${version >= 16 ? ` GRANTED BY ${identifier(grantor)}` : ''}`;

function memberships(
  { name, memberOf, flags, additive }: WantedRole,
  version: number,
  grants: FoundRole['grants'] = [],
): string[] {
  const { inherit } = attributesOf(flags);
  const missing = memberOf.filter((role) => !grants.some((grant) => grant.role === role && grant.inherit === inherit));
  // A role that may create others is made their admin by PostgreSQL itself, and inherits nothing from them.
  const surplus = grants.filter(
    (grant) => !additive && !memberOf.includes(grant.role) && !(grant.admin && !grant.inherit),
  );
  return [
    ...missing.map(
      (role) => `GRANT ${identifier(role)} TO ${identifier(name)}${version >= 16 ? ` WITH INHERIT ${inherit}` : ''}`,
    ),
    ...surplus.map((grant) => revoke(name, grant, version)),
  ];
}

function settings({ name, parameters, additive }: WantedRole, stored: string[] = []): string[] {
  const wanted = new Map(Object.entries(settingsOf(parameters)));
  const found = new Map(
    stored.map((each) => [each.slice(0, each.indexOf('=')).toLowerCase(), each.slice(each.indexOf('=') + 1)]),
  );
  const alter = `ALTER ROLE ${identifier(name)}`;
  const isSet = (key: string, value: string): boolean =>
    found.has(key) && canonical(itemsOf(key, found.get(key) ?? '')) === canonical(itemsOf(key, value));
  const parameter = (key: string): string => key.split('.').map(identifier).join('.');
  return [
    ...[...wanted]
      .filter(([key, value]) => !isSet(key, value))
      .map(([key, value]) => `${alter} SET ${parameter(key)} TO ${itemsOf(key, value).map(literal).join(', ')}`),
    ...[...found.keys()]
      .filter((key) => !additive && !wanted.has(key))
      .map((key) => `${alter} RESET ${parameter(key)}`),
  ];
}

/** The role stays, since it may own objects. */
function lockOut({ name, attributes, verifier, grants }: FoundRole, version: number): string[] {
  if (!attributes.login && !attributes.superuser && !verifier && grants.length === 0) return [];
  return [
    `ALTER ROLE ${identifier(name)} NOLOGIN NOSUPERUSER PASSWORD NULL`,
    ...grants.map((grant) => revoke(name, grant, version)),
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ${literal(name)}`,
  ];
}

function database({ name, owner, ensure, additive }: WantedDatabase, found?: Catalog['databases'][number]): string[] {
  if (ensure === 'absent') return found ? [`DROP DATABASE ${identifier(name)}`] : [];
  if (!found) return [`CREATE DATABASE ${identifier(name)} OWNER ${identifier(owner ?? 'postgres')}`];
  return owner && !additive && owner !== found.owner
    ? [`ALTER DATABASE ${identifier(name)} OWNER TO ${identifier(owner)}`]
    : [];
}

/** Every role is made before any is granted or owns anything, and is dropped only after its databases are. */
export function changesFor({ roles, databases, knowsEveryone, version }: Access, catalog: Catalog): Statement[] {
  const found = new Map(catalog.roles.map((role) => [role.name, role]));
  const about = (subject: string, all: string[]): Statement[] => all.map((sql) => ({ about: subject, sql }));
  const usable = roles.filter(({ problem }) => !problem);
  const present = usable.filter(({ ensure }) => ensure === 'present');
  const leavers = catalog.roles.filter(
    ({ name, person }) => person && knowsEveryone && !roles.some((role) => role.name === name),
  );
  const lacksGroup = present.some(({ person }) => person) && !found.has(PEOPLE_ROLE);
  return [
    ...leavers.flatMap((role) => about(aboutRole(role.name), lockOut(role, version))),
    ...about(aboutRole(PEOPLE_ROLE), lacksGroup ? [`CREATE ROLE ${PEOPLE_ROLE}`] : []),
    ...present.flatMap((role) => about(aboutRole(role.name), definition(role, found.get(role.name)))),
    ...present.flatMap((role) => {
      const { grants, settings: stored } = found.get(role.name) ?? {};
      return about(aboutRole(role.name), [...memberships(role, version, grants), ...settings(role, stored)]);
    }),
    ...databases
      .filter(({ problem }) => !problem)
      .flatMap((each) =>
        about(
          aboutDatabase(each.name),
          database(
            each,
            catalog.databases.find(({ name }) => name === each.name),
          ),
        ),
      ),
    ...usable
      .filter(({ name, ensure }) => ensure === 'absent' && found.has(name))
      .map(({ name }) => ({ about: aboutRole(name), sql: `DROP ROLE ${identifier(name)}` })),
  ];
}

/** To run in that database. Each does nothing if it has been done. */
export function extensionChanges({ extensions }: WantedDatabase): Statement[] {
  const statements = extensions.flatMap(({ name, version }) =>
    [
      `CREATE EXTENSION IF NOT EXISTS ${identifier(name)} ${version ? `VERSION ${literal(version)}` : ''} CASCADE`,
      ...(version ? [`ALTER EXTENSION ${identifier(name)} UPDATE TO ${literal(version)}`] : []),
    ].map((sql) => ({ about: name, sql })),
  );
  return statements.length > 0 ? [{ about: '', sql: 'SET search_path = public' }, ...statements] : [];
}
