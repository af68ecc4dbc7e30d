import { annotations } from '../../../api/common/names.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { ClusterStatus, RoleStatus } from '../../../api/postgres/cluster-status.ts';
import { DEFAULT_ROLE } from '../../../api/postgres/names.ts';
import { attributesOf, secondLoginOf } from '../../../api/postgres/role-spec.ts';
import { grantGroups } from '../../../builders/postgres/access/grant-groups.ts';
import {
  grantRefusal,
  isProtected,
  mayAddDefault,
  secondLogin,
  type WantedDatabase,
  type WantedRole,
  wantedDatabases,
  wantedRoles,
} from '../../../builders/postgres/access/wanted-access.ts';
import { publishedSecrets } from '../../../observe/common/observation.ts';
import { type Catalog, readCatalog } from '../../../postgres/access-catalog.ts';
import { type Access, aboutDatabase, aboutRole } from '../../../postgres/access-changes.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor, Tools } from '../actor.ts';
import { applyAccess } from './apply-access.ts';
import { nextPasswords } from './next-passwords.ts';
import { type PublishedRole, publishRole, type Rotation } from './publish-role.ts';
import { readPeople } from './team-directory.ts';

/** Neither a name in the directory nor a second login takes over a role that somebody made for another purpose. */
function guarded(role: WantedRole, all: WantedRole[], { roles }: Catalog): WantedRole {
  const second = secondLoginOf(role.name);
  if (role.problem) return role;
  if (role.person && roles.some(({ name, person }) => name === role.name && !person))
    return { ...role, problem: 'a role of that name exists, and is no personal login' };
  if (role.overlap && [...all, ...roles].some(({ name, isSecondLogin }) => name === second && !isSecondLogin))
    return { ...role, problem: `overlap needs the name ${second}, which another role has` };
  return role;
}

/** A second one, with the name in UTF-8, would take its clients to an empty database. */
function unlessConverted<T extends WantedRole | WantedDatabase>(wanted: T, { converted }: Catalog): T {
  const problem = "its name is stored in the server's encoding, where no client that sends UTF-8 finds it. Rename it";
  return converted?.includes(wanted.name) ? { ...wanted, problem: wanted.problem ?? problem } : wanted;
}

function withoutAddedDefault<T extends WantedRole | WantedDatabase>(
  wanted: T[],
  cluster: Cluster,
  catalog?: Catalog,
): T[] {
  const exists = [catalog?.roles, catalog?.databases].every((all) => all?.some(({ name }) => name === DEFAULT_ROLE));
  return exists || mayAddDefault(cluster) ? wanted : wanted.filter(({ origin }) => origin !== 'default');
}

async function publishAll(roles: WantedRole[], tools: Tools, rotation?: Rotation): Promise<PublishedRole[]> {
  const published: PublishedRole[] = [];
  for (const role of roles) published.push(await publishRole(role, tools, rotation));
  return published;
}

const statusOf = ({ status }: Cluster, role: string): RoleStatus | undefined =>
  status.roles?.find(({ name }) => name === role);

/** The role, and the login that takes turns with it, as PostgreSQL is to have them. */
function loginsOf(cluster: Cluster, role: PublishedRole): Access['roles'] {
  // A limit that was set by hand stays.
  const wasLimited = statusOf(cluster, role.name)?.connectionLimit !== undefined;
  const own = { ...role, connectionLimit: role.connectionLimit ?? (wasLimited ? -1 : undefined) };
  const logins = role.overlap && role.published ? [own, secondLogin(role)] : [own];
  return logins.map((login) => ({ ...login, password: role.passwords?.get(login.name) }));
}

function mayBecomeSuperuser(role: string, wanted: WantedRole[], catalog: Catalog): boolean {
  const reached = new Set([role]);
  for (const name of reached) {
    const [declared, found] = [
      wanted.find((each) => each.name === name),
      catalog.roles.find((each) => each.name === name),
    ];
    if (attributesOf(declared?.flags ?? []).superuser || found?.attributes.superuser) return true;
    for (const group of [...(declared?.memberOf ?? []), ...(found?.grants ?? []).map((grant) => grant.role)])
      reached.add(group);
  }
  return false;
}

function withGroups(
  cluster: Cluster,
  database: WantedDatabase,
  roles: WantedRole[],
  catalog: Catalog,
): Access['databases'][number] {
  const grants = database.grants.filter((grant) => !grantRefusal(cluster, grant));
  const mayActAs = (owner: string): boolean =>
    !isProtected(cluster, owner) && !mayBecomeSuperuser(owner, roles, catalog);
  return { ...database, groups: grantGroups({ ...database, grants }, mayActAs) };
}

function roleStatus(cluster: Cluster, role: PublishedRole, errors: Map<string, string>): RoleStatus {
  const { name, origin, published, overlap } = role;
  const problem =
    role.problem ?? errors.get(aboutRole(name)) ?? (overlap && errors.get(aboutRole(secondLoginOf(name))));
  const connectionLimit = role.connectionLimit ?? (problem ? statusOf(cluster, name)?.connectionLimit : undefined);
  return { name, origin, secret: published, problem, connectionLimit };
}

function databaseProblem(cluster: Cluster, database: WantedDatabase, errors: Map<string, string>): string | undefined {
  const refused = database.grants.map((grant) => grantRefusal(cluster, grant)).find(Boolean);
  return database.problem ?? errors.get(aboutDatabase(database.name)) ?? refused;
}

/** Those of a role that has been dropped, or of a person who has left. Any other stays, as its role does. */
async function withdrawSecrets(
  { roles, knowsEveryone }: Access,
  errors: Map<string, string>,
  { observation, kube }: Tools,
): Promise<void> {
  for (const secret of publishedSecrets(observation)) {
    const { [annotations.roleName]: name = '', [annotations.roleOrigin]: origin } = secret.metadata.annotations ?? {};
    const role = roles.find((each) => each.name === name);
    const isGone = role ? role.ensure === 'absent' && !role.problem : origin === 'team' && knowsEveryone;
    if (isGone && !errors.has(aboutRole(name))) await kube.remove(referenceTo(secret));
  }
}

/** One that has been dropped is no longer in status. */
const listed = <T extends { problem?: string }>({ ensure }: { ensure: string }, status: T): T[] =>
  ensure === 'present' || status.problem ? [status] : [];

export type EnsureAccess = Command<'EnsureAccess', { primary?: string; version: string }>;

/** Secrets first, and then the database, so that a password is never only in PostgreSQL. */
export const EnsureAccess: Actor<EnsureAccess> = {
  type: 'EnsureAccess',
  run: async ({ primary, version }, tools) => {
    const { observation, run } = tools;
    const { cluster } = observation;
    // Applications can mount theirs while the database is not up, or cannot be asked.
    const publishAlone = (): Promise<unknown> =>
      publishAll(withoutAddedDefault(wantedRoles(cluster, { members: [], superusers: [] }), cluster), tools);
    if (!primary) return publishAlone().then(() => done);
    const reading = readCatalog(run, primary).catch((error: unknown) =>
      publishAlone().then(() => Promise.reject(error)),
    );
    const [people, catalog] = await Promise.all([readPeople(tools), reading]);
    const wanted = withoutAddedDefault(wantedRoles(cluster, people), cluster, catalog).map((role, _, all) =>
      unlessConverted(guarded(role, all, catalog), catalog),
    );
    const roles = await publishAll(wanted, tools, { catalog, nextPasswords: await nextPasswords(wanted, tools) });
    const access = {
      roles: roles.flatMap((role) => loginsOf(cluster, role)),
      databases: withoutAddedDefault(wantedDatabases(cluster), cluster, catalog).map((each) =>
        withGroups(cluster, unlessConverted(each, catalog), roles, catalog),
      ),
      knowsEveryone: !people.problem,
      version: cluster.spec.version,
    };
    const errors = await applyAccess(access, catalog, primary, run);
    await withdrawSecrets(access, errors, tools);

    const unseen = (cluster.status.roles ?? []).filter(
      ({ name, origin }) => people.problem && origin === 'team' && !roles.some((role) => role.name === name),
    );
    const changes: ClusterStatus = {
      roles: [...roles.flatMap((role) => listed(role, roleStatus(cluster, role, errors))), ...unseen],
      databases: access.databases.flatMap((each) =>
        listed(each, { name: each.name, origin: each.origin, problem: databaseProblem(cluster, each, errors) }),
      ),
      directoryProblem: people.problem,
      accessVersion: version,
    };
    await updateStatus(changes, tools);
    return done;
  },
};
