import { groupPrefixOf } from '../../../builders/postgres/access/grant-groups.ts';
import type { Executor } from '../../../lib/executor.ts';
import { messageOf } from '../../../lib/message.ts';
import type { Catalog } from '../../../postgres/access-catalog.ts';
import {
  aboutDatabase,
  aboutGrants,
  aboutRole,
  type Access,
  changesFor,
  roleDrops,
} from '../../../postgres/access-changes.ts';
import { encodingChecks, extensionChanges, schemaChanges } from '../../../postgres/database-changes.ts';
import { privilegeChanges } from '../../../postgres/privilege-changes.ts';
import { attemptEach, type Statement } from '../../../postgres/sql.ts';

const AT_ONCE = 4;

type Database = Access['databases'][number];

function changesInside(database: Database, { roles }: Access, catalog: Catalog): Statement[] {
  const { name, origin, groups } = database;
  const former = catalog.roles
    .map((role) => role.name)
    .filter((role) => role.startsWith(groupPrefixOf(name)) && !groups.some((group) => group.name === role));
  const leaving = roles.filter(({ ensure }) => ensure === 'absent').map((role) => role.name);
  return [
    ...encodingChecks(database),
    ...schemaChanges(database),
    ...extensionChanges(database),
    ...(origin === 'manifest' ? privilegeChanges(groups, former, leaving) : []),
  ];
}

/** Runs the SQL, and gives the errors by what they are about. */
export async function applyAccess(
  access: Access,
  catalog: Catalog,
  primary: string,
  run: Executor,
): Promise<Map<string, string>> {
  const errors = await attemptEach(run, primary, changesFor(access, catalog));
  const fill = async (database: Database): Promise<void> => {
    const subject = aboutDatabase(database.name);
    if (database.problem || database.ensure === 'absent' || errors.has(subject)) return;
    // A database may take no connections, which is its problem alone.
    const inside = await attemptEach(run, primary, changesInside(database, access, catalog), database.name).then(
      (found) => [...found.values()].toReversed(),
      (error: unknown) => [messageOf(error)],
    );
    const all = [errors.get(aboutGrants(database.name)) ?? [], inside].flat();
    if (all.length > 0) errors.set(subject, all.join('; '));
  };
  for (let from = 0; from < access.databases.length; from += AT_ONCE)
    await Promise.all(access.databases.slice(from, from + AT_ONCE).map(fill));
  for (const [subject, error] of await attemptEach(run, primary, roleDrops(access, catalog))) {
    const { tiedTo = [] } = catalog.roles.find(({ name }) => aboutRole(name) === subject) ?? {};
    const advice = `: it owns objects or holds privileges in ${tiedTo.join(', ')}. Use REASSIGN OWNED and DROP OWNED there`;
    errors.set(subject, error.includes('cannot be dropped') && tiedTo.length > 0 ? error + advice : error);
  }
  return errors;
}
