import { PEOPLE_ROLE } from '../api/postgres/names.ts';
import { type Attributes, attributesOf, secondLoginOf } from '../api/postgres/role-spec.ts';
import { GROUP_PREFIX, type GrantGroup, groupPrefixOf } from '../builders/postgres/access/grant-groups.ts';
import { plain, type WantedDatabase, type WantedRole } from '../builders/postgres/access/wanted-access.ts';
import { settingsOf } from '../builders/postgres/configuration/parameters.ts';
import { canonical } from '../lib/digest.ts';
import { type Catalog, type FoundRole, PERSON_MARK, SECOND_LOGIN_MARK } from './access-catalog.ts';
import { scramVerifier, verifies } from './scram.ts';
import { identifier, literal, type Statement } from './sql.ts';

// The SQL that takes a catalog to what is wanted. With nothing to mend, there is none.

export interface Access {
  roles: (WantedRole & { password?: string })[];
  databases: (WantedDatabase & { groups: GrantGroup[] })[];
  /** Every team was read, so a personal login that is not among `roles` has left. */
  knowsEveryone: boolean;
  /** Before 16, a membership has no options of its own, and one grantor. */
  version: number;
}

export const aboutRole = (name: string): string => `role ${name}`;
export const aboutDatabase = (name: string): string => `database ${name}`;
export const aboutGrants = (database: string): string => `grants ${database}`;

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

function markOf({ person, isSecondLogin }: Partial<Pick<FoundRole, 'person' | 'isSecondLogin'>> = {}): string {
  return person || isSecondLogin ? literal(person ? PERSON_MARK : SECOND_LOGIN_MARK) : 'NULL';
}

function definition(role: Access['roles'][number], found?: FoundRole): string[] {
  const [name, limit] = [identifier(role.name), role.connectionLimit];
  const differing = Object.entries(attributesOf(role.flags)).filter(
    ([attribute, on]) => !found || (on !== found.attributes[attribute as keyof Attributes] && (on || !role.additive)),
  );
  const isStale = role.password && !verifies(found?.verifier, role.password);
  const options = [
    ...differing.map(flagOf),
    ...(limit === undefined || limit === found?.connectionLimit ? [] : [`CONNECTION LIMIT ${limit}`]),
    ...(isStale ? [`PASSWORD ${literal(scramVerifier(role.password ?? ''))}`] : []),
  ];
  const statements = [
    ...(options.length > 0 ? [`${found ? 'ALTER' : 'CREATE'} ROLE ${name} ${options.join(' ')}`] : []),
    ...(markOf(role) === markOf(found) ? [] : [`COMMENT ON ROLE ${name} IS ${markOf(role)}`]),
  ];
  // In one transaction, so that no role is ever without its mark.
  return statements.length > 0 ? [statements.join(' \\; ')] : [];
}

const revoke = (member: string, { role, grantor }: FoundRole['grants'][number], version: number): string =>
  `REVOKE ${identifier(role)} FROM ${identifier(member)}${version >= 16 ? ` GRANTED BY ${identifier(grantor)}` : ''}`;

const grant = (member: string, role: string, inherit: boolean, version: number): string =>
  `GRANT ${identifier(role)} TO ${identifier(member)}${version >= 16 ? ` WITH INHERIT ${inherit}` : ''}`;

/** A role that may create others is made their admin by PostgreSQL itself, and inherits nothing from them. */
export const isSurplus = ({ role, admin, inherit }: FoundRole['grants'][number], memberOf: string[]): boolean =>
  !memberOf.includes(role) && !(admin && !inherit) && !role.startsWith(GROUP_PREFIX);

function memberships(
  { name, memberOf, flags, additive }: WantedRole,
  version: number,
  grants: FoundRole['grants'] = [],
): string[] {
  const { inherit } = attributesOf(flags);
  const missing = memberOf.filter((role) => !grants.some((each) => each.role === role && each.inherit === inherit));
  const surplus = grants.filter((each) => !additive && isSurplus(each, memberOf));
  return [
    ...missing.map((role) => grant(name, role, inherit, version)),
    ...surplus.map((each) => revoke(name, each, version)),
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
    ...grants.map((each) => revoke(name, each, version)),
    `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ${literal(name)}`,
  ];
}

function creation({ name, owner = 'postgres', encoding, locale }: WantedDatabase): string {
  // Only C goes with every encoding.
  const fitting = locale ?? (encoding && !/^utf-?8$/i.test(encoding) ? 'C' : undefined);
  return [
    `CREATE DATABASE ${identifier(name)} OWNER ${identifier(owner)}`,
    ...((encoding ?? locale) ? ['TEMPLATE template0'] : []),
    ...(encoding ? [`ENCODING ${literal(encoding)}`] : []),
    ...(fitting ? [`LOCALE ${literal(fitting)}`] : []),
  ].join(' ');
}

function database(wanted: WantedDatabase, { databases, roles }: Catalog): string[] {
  const { name, owner, ensure, additive } = wanted;
  const found = databases.find((each) => each.name === name);
  if (ensure === 'absent') {
    const groups = roles.filter((role) => role.name.startsWith(groupPrefixOf(name)));
    return [
      ...(found ? [`DROP DATABASE ${identifier(name)}`] : []),
      ...(groups.length > 0 ? [`DROP ROLE ${groups.map((group) => identifier(group.name)).join(', ')}`] : []),
    ];
  }
  if (!found) return [creation(wanted)];
  return owner && !additive && owner !== found.owner
    ? [`ALTER DATABASE ${identifier(name)} OWNER TO ${identifier(owner)}`]
    : [];
}

/** Makes a database's groups, and gives each the members that are declared and no others. */
function groupChanges({ name, groups }: Access['databases'][number], { roles }: Catalog, version: number): string[] {
  const isDeclared = (group: string, member: string): boolean =>
    groups.some((each) => each.name === group && each.members.includes(member));
  const surplus = roles.flatMap((member) =>
    member.grants
      .filter(({ role }) => role.startsWith(groupPrefixOf(name)) && !isDeclared(role, member.name))
      .map((each) => revoke(member.name, each, version)),
  );
  const foundAs = (role: string): FoundRole | undefined => roles.find((each) => each.name === role);
  const missing = groups.flatMap(({ name: group, members, actsAs }) => {
    const wanted: WantedRole = {
      ...plain(group, { flags: ['nologin'], memberOf: actsAs ? [actsAs] : [] }),
      origin: 'manifest',
    };
    return [
      ...definition(wanted, foundAs(group)),
      ...memberships(wanted, version, foundAs(group)?.grants),
      ...members
        .filter((member) => !foundAs(member)?.grants.some(({ role }) => role === group))
        .map((member) => grant(member, group, true, version)),
    ];
  });
  // What is given comes first, so that a role whose access changes is never without any.
  return [...missing, ...surplus];
}

const about = (subject: string, all: string[]): Statement[] => all.map((sql) => ({ about: subject, sql }));

/** Every role is made before any is granted or owns anything. */
export function changesFor({ roles, databases, knowsEveryone, version }: Access, catalog: Catalog): Statement[] {
  const found = new Map(catalog.roles.map((role) => [role.name, role]));
  const present = roles.filter(({ problem, ensure }) => !problem && ensure === 'present');
  const isListed = (name: string): boolean => roles.some((role) => role.name === name);
  const formerLogins = present.flatMap(({ name }) => {
    const second = found.get(secondLoginOf(name));
    return second?.isSecondLogin && !isListed(second.name) && second.attributes.login ? second.name : [];
  });
  const leavers = catalog.roles.filter(({ name, person }) => person && knowsEveryone && !isListed(name));
  const lacksGroup = present.some(({ person }) => person) && !found.has(PEOPLE_ROLE);
  const usable = databases.filter(({ problem }) => !problem);
  return [
    ...leavers.flatMap((role) => about(aboutRole(role.name), lockOut(role, version))),
    ...about(aboutRole(PEOPLE_ROLE), lacksGroup ? [`CREATE ROLE ${PEOPLE_ROLE}`] : []),
    ...present.flatMap((role) => about(aboutRole(role.name), definition(role, found.get(role.name)))),
    ...present.flatMap((role) => {
      const { grants, settings: stored } = found.get(role.name) ?? {};
      return about(aboutRole(role.name), [...memberships(role, version, grants), ...settings(role, stored)]);
    }),
    // It is not dropped, since it may have sessions.
    ...formerLogins.flatMap((name) => about(aboutRole(name), [`ALTER ROLE ${identifier(name)} NOLOGIN PASSWORD NULL`])),
    ...usable.flatMap((each) => about(aboutDatabase(each.name), database(each, catalog))),
    ...usable
      .filter(({ origin, ensure }) => origin === 'manifest' && ensure === 'present')
      .flatMap((each) => about(aboutGrants(each.name), groupChanges(each, catalog, version))),
  ];
}

/** To run last, when their databases are dropped, and the default privileges that Howdah set for them. */
export function roleDrops({ roles }: Access, catalog: Catalog): Statement[] {
  return roles
    .filter(({ problem, ensure }) => !problem && ensure === 'absent')
    .flatMap(({ name }) => {
      const logins = catalog.roles.filter(
        (each) => each.name === name || (each.isSecondLogin && each.name === secondLoginOf(name)),
      );
      const listed = logins.map((each) => identifier(each.name)).join(', ');
      return about(aboutRole(name), listed ? [`DROP ROLE ${listed}`] : []);
    });
}
