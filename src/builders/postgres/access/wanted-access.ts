import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { ClusterSpec } from '../../../api/postgres/cluster-spec.ts';
import type { RoleStatus } from '../../../api/postgres/cluster-status.ts';
import type { Database, Grant } from '../../../api/postgres/database-spec.ts';
import { wantedImport } from '../../../api/postgres/import-status.ts';
import { DEFAULT_ROLE, PEOPLE_ROLE } from '../../../api/postgres/names.ts';
import { BUILT_IN_DATABASES } from '../../../api/postgres/own-database.ts';
import { attributesOf, nameRefusal, type Role, roleRefusal, secondLoginOf } from '../../../api/postgres/role-spec.ts';
import { canonical } from '../../../lib/digest.ts';

interface Wanted {
  origin: RoleStatus['origin'];
  /** It is made and given what is defined, but nothing is taken from it. */
  additive?: boolean;
  /** Why it is left alone. */
  problem?: string;
}

export type WantedRole = Role & Wanted & { person?: boolean; isSecondLogin?: boolean };
export type WantedDatabase = Database & Wanted;

/** What the directory said. */
export interface People {
  members: string[];
  superusers: string[];
  /** Some team could not be read, so whoever is missing may still belong. */
  problem?: string;
}

export const plain = (name: string, more: Partial<Role> = {}): Role => ({
  name,
  flags: [],
  memberOf: [],
  parameters: {},
  ensure: 'present',
  ...more,
});

/** Once made, the default stays managed until an entry takes its name, or declaring a second role would orphan it. */
function hasDefault({ spec, status }: Cluster, kind: 'roles' | 'databases'): boolean {
  if (spec[kind].some(({ name }) => name === DEFAULT_ROLE)) return false;
  const isWanted = spec.roles.length + spec.databases.length === 0 && !status.import && !wantedImport({ spec });
  return isWanted || !!status[kind]?.some(({ origin }) => origin === 'default');
}

/** An import adds no default. One that it has brought is managed, also if `source` is removed afterwards. */
export const mayAddDefault = ({ spec, status }: Cluster): boolean =>
  !!status.roles?.some(({ origin }) => origin === 'default') ||
  !(spec.source?.import ?? (status.source && status.accessVersion));

/** The catalog has every role's verifier. */
function schemaRefusal(schemas: string[]): string | undefined {
  const own = schemas.find((name) => name.startsWith('pg_') || name === 'information_schema');
  return own && `the schema ${own} is PostgreSQL's own, and cannot be declared or granted`;
}

function databaseRefusal(database: Database): string | undefined {
  const { name, owner, ensure, extensions, schemas, grants, encoding, locale } = database;
  const hasMore = owner ?? encoding ?? locale ?? schemas[0] ?? grants[0] ?? ensure === 'absent';
  if (BUILT_IN_DATABASES.includes(name) && hasMore) return "it is PostgreSQL's own, and only takes extensions";
  return (
    schemaRefusal(schemas.map((each) => each.name)) ??
    nameRefusal(
      name,
      owner,
      ...extensions.flatMap((each) => [each.name, each.version]),
      ...schemas.flatMap((each) => [each.name, each.owner]),
      ...grants.flatMap((each) => [each.role, ...(each.schemas ?? [])]),
    )
  );
}

export function wantedDatabases(cluster: Cluster): WantedDatabase[] {
  const standard: Database = {
    name: DEFAULT_ROLE,
    owner: DEFAULT_ROLE,
    extensions: [],
    schemas: [],
    grants: [],
    ensure: 'present',
  };
  return [
    ...(hasDefault(cluster, 'databases') ? [{ ...standard, origin: 'default' as const, additive: true }] : []),
    ...cluster.spec.databases.map(
      (each): WantedDatabase => ({ ...each, origin: 'manifest', problem: databaseRefusal(each) }),
    ),
  ];
}

const isOurs = (name: string): boolean => name === 'postgres' || name.startsWith('howdah_');

export const isProtected = ({ settings }: Cluster, role: string): boolean =>
  isOurs(role) || role.startsWith('pg_') || settings.protectedRoles.includes(role);

export const grantRefusal = (cluster: Cluster, { role, schemas = [] }: Grant): string | undefined =>
  isProtected(cluster, role) ? `${role} is protected, and takes no grants` : schemaRefusal(schemas);

/** The second login would be turned away after the next rotation. */
function hbaRefusal({ spec }: Cluster, { name, overlap }: WantedRole): string | undefined {
  const usersOf = (line: string): string[] => line.trim().split(/\s+/)[2]?.replaceAll('"', '').split(',') ?? [];
  const named = spec.hba.flatMap(usersOf);
  return overlap && named.includes(name) && !named.includes(secondLoginOf(name))
    ? `hba names ${name}, but not its second login ${secondLoginOf(name)}. Write +${name} there`
    : undefined;
}

/** It acts as the role from the start of each session, so what it makes is the role's. */
export const secondLogin = ({ name, origin, flags, parameters, connectionLimit }: WantedRole): WantedRole => ({
  ...plain(secondLoginOf(name), {
    flags: attributesOf(flags).replication ? ['replication'] : [],
    memberOf: [name],
    parameters: { ...parameters, role: name },
    connectionLimit: connectionLimit ?? -1,
  }),
  origin,
  isSecondLogin: true,
});

function guardRefusal({ settings }: Cluster, { name, memberOf, origin, person }: WantedRole): string | undefined {
  const isGuarded = (role: string): boolean =>
    isOurs(role) || (origin !== 'infrastructure' && settings.protectedRoles.includes(role));
  if (name.startsWith('pg_') || isGuarded(name)) return 'it is protected, and cannot be defined';
  const guarded = memberOf.find((role) => isGuarded(role) && !(person && role === PEOPLE_ROLE));
  return guarded && `${guarded} is protected, and takes no members`;
}

function teamRoles(cluster: Cluster, { members, superusers, problem }: People): WantedRole[] {
  const { adminRole } = cluster.settings.teams;
  const owners = wantedDatabases(cluster)
    .flatMap(({ owner, ensure }) => (ensure === 'present' && owner) || [])
    .filter((owner) => owner !== adminRole && !isOurs(owner) && !cluster.settings.protectedRoles.includes(owner));
  const admin = plain(adminRole, {
    flags: ['nologin'],
    memberOf: [...new Set(['pg_monitor', 'pg_signal_backend', ...owners])],
  });
  const people = [...new Set([...members, ...superusers])].map((name): WantedRole => {
    const flags = superusers.includes(name) ? ['superuser'] : [];
    const memberOf = [PEOPLE_ROLE, ...(members.includes(name) ? [adminRole] : [])];
    return { ...plain(name, { flags, memberOf }), origin: 'team', person: true, additive: !!problem };
  });
  return [...(cluster.spec.team ? [{ ...admin, origin: 'team' as const, additive: true }] : []), ...people];
}

/** Where names meet, the operator's settings win over the manifest, and the manifest over a team. */
export function wantedRoles(cluster: Cluster, people: People): WantedRole[] {
  const { settings, spec } = cluster;
  const all: WantedRole[] = [
    ...settings.infrastructureRoles.map((role) => ({ ...role, origin: 'infrastructure' as const })),
    ...spec.roles.map((role) => ({ ...role, origin: 'manifest' as const })),
    ...(hasDefault(cluster, 'roles') ? [{ ...plain(DEFAULT_ROLE), origin: 'default' as const, additive: true }] : []),
    ...teamRoles(cluster, people),
  ];
  return all.flatMap((role): WantedRole[] => {
    if (all.find(({ name }) => name === role.name) === role)
      return [{ ...role, problem: roleRefusal(role) ?? guardRefusal(cluster, role) ?? hbaRefusal(cluster, role) }];
    return role.origin === 'manifest' ? [{ ...role, problem: "the operator's settings define it, and they win" }] : [];
  });
}

/** The entries that differ from those of the spec that was in force, or that are to be dropped and still exist. */
export function unappliedEntries(
  { spec, status, settings }: Cluster,
  before: Partial<ClusterSpec>,
  kind: 'roles' | 'databases',
): (Role | Database)[] {
  const earlier = (before[kind] ?? []).map(canonical);
  const isStillThere = ({ name, ensure }: Role | Database): boolean =>
    ensure === 'absent' && !!status[kind]?.some((each) => each.name === name);
  return settings.manageRoles
    ? spec[kind].filter((each) => !earlier.includes(canonical(each)) || isStillThere(each))
    : [];
}
