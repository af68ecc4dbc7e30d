import { annotations } from '../../../api/common/names.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import {
  type WantedDatabase,
  wantedDatabases,
  type WantedRole,
  wantedRoles,
} from '../../../builders/postgres/access/wanted-access.ts';
import { messageOf } from '../../../lib/message.ts';
import { publishedSecrets } from '../../../observe/common/observation.ts';
import { type Catalog, readCatalog } from '../../../postgres/access-catalog.ts';
import {
  aboutDatabase,
  aboutRole,
  type Access,
  changesFor,
  extensionChanges,
} from '../../../postgres/access-changes.ts';
import { attemptEach } from '../../../postgres/sql.ts';
import { type Command, done } from '../../common/actor.ts';
import { updateStatus } from '../../common/write-status.ts';
import type { Actor, Tools } from '../actor.ts';
import { type PublishedRole, publishRole } from './publish-role.ts';
import { readPeople } from './team-directory.ts';

const AT_ONCE = 4;

/** A name in the directory must not take over a role that somebody made for another purpose. */
function guarded(role: WantedRole, catalog: Catalog): WantedRole {
  const isTaken = role.person && catalog.roles.some(({ name, person }) => name === role.name && !person);
  return isTaken ? { ...role, problem: role.problem ?? 'a role of that name exists, and is no personal login' } : role;
}

/** A second one, with the name in UTF-8, would take its clients to an empty database. */
function unlessConverted<T extends WantedRole | WantedDatabase>(wanted: T, { converted }: Catalog): T {
  const problem = "its name is stored in the server's encoding, where no client that sends UTF-8 finds it. Rename it";
  return converted?.includes(wanted.name) ? { ...wanted, problem: wanted.problem ?? problem } : wanted;
}

async function publishAll(roles: WantedRole[], tools: Tools, hasPrimary: boolean): Promise<PublishedRole[]> {
  const published: PublishedRole[] = [];
  for (const role of roles) published.push(await publishRole(role, tools, hasPrimary));
  return published;
}

async function apply(access: Access, catalog: Catalog, primary: string, { run }: Tools): Promise<Map<string, string>> {
  const errors = await attemptEach(run, primary, changesFor(access, catalog));
  const extend = async (database: WantedDatabase): Promise<void> => {
    const subject = aboutDatabase(database.name);
    if (database.problem || database.ensure === 'absent' || errors.has(subject)) return;
    // A database may take no connections, which is its problem alone.
    const error = await attemptEach(run, primary, extensionChanges(database), database.name).then(
      (found) => [...found.values()].toReversed().join('; '),
      messageOf,
    );
    if (error) errors.set(subject, error);
  };
  for (let from = 0; from < access.databases.length; from += AT_ONCE)
    await Promise.all(access.databases.slice(from, from + AT_ONCE).map(extend));
  for (const { name, tiedTo } of catalog.roles) {
    const error = errors.get(aboutRole(name));
    if (error?.includes('cannot be dropped') && tiedTo.length > 0)
      errors.set(
        aboutRole(name),
        `${error}: it owns objects or holds privileges in ${tiedTo.join(', ')}. Use REASSIGN OWNED and DROP OWNED there`,
      );
  }
  return errors;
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

export type EnsureAccess = Command<'EnsureAccess', { primary?: string; version: string }>;

/** Secrets first, and then the database, so that a password is never only in PostgreSQL. */
export const EnsureAccess: Actor<EnsureAccess> = {
  type: 'EnsureAccess',
  run: async ({ primary, version }, tools) => {
    const { observation, run } = tools;
    const { cluster } = observation;
    // Applications can mount theirs while the database is not up, or cannot be asked.
    const publishAlone = (): Promise<unknown> =>
      publishAll(wantedRoles(cluster, { members: [], superusers: [] }), tools, false);
    if (!primary) return publishAlone().then(() => done);
    const reading = readCatalog(run, primary).catch((error: unknown) =>
      publishAlone().then(() => Promise.reject(error)),
    );
    const [people, catalog] = await Promise.all([readPeople(tools), reading]);
    const roles = await publishAll(
      wantedRoles(cluster, people).map((role) => unlessConverted(guarded(role, catalog), catalog)),
      tools,
      true,
    );
    const databases = wantedDatabases(cluster).map((database) => unlessConverted(database, catalog));
    const access = { roles, databases, knowsEveryone: !people.problem, version: cluster.spec.version };
    const errors = await apply(access, catalog, primary, tools);
    await withdrawSecrets(access, errors, tools);

    const isListed = ({ ensure, problem }: { ensure: string; problem?: string }): boolean =>
      ensure === 'present' || !!problem;
    const unseen = (cluster.status.roles ?? []).filter(
      ({ name, origin }) => people.problem && origin === 'team' && !roles.some((role) => role.name === name),
    );
    const changes: ClusterStatus = {
      roles: [
        ...roles
          .map((role) => ({ ...role, problem: role.problem ?? errors.get(aboutRole(role.name)) }))
          .filter(isListed)
          .map(({ name, origin, published, problem }) => ({ name, origin, secret: published, problem })),
        ...unseen,
      ],
      databases: access.databases
        .map((database) => ({ ...database, problem: database.problem ?? errors.get(aboutDatabase(database.name)) }))
        .filter(isListed)
        .map(({ name, origin, problem }) => ({ name, origin, problem })),
      directoryProblem: people.problem,
      accessVersion: version,
    };
    await updateStatus(changes, tools);
    return done;
  },
};
