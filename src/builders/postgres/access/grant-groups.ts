import type { Grant } from '../../../api/postgres/database-spec.ts';
import { digest } from '../../../lib/digest.ts';
import type { WantedDatabase } from './wanted-access.ts';

// Howdah gives privileges only to roles of its own, and makes the grantees their members. To end a membership then
// takes away what Howdah gave, at once, and nothing that anybody granted by hand.

/** A role that cannot log in, and holds one kind of access to a schema or to a whole database. */
export interface GrantGroup {
  name: string;
  members: string[];
  schema?: string;
  /** One without it holds no privileges, and only passes on the membership of `actsAs`. */
  access?: Grant['access'];
  actsAs?: string;
}

export const GROUP_PREFIX = 'howdah_grant:';

/** Two of these fit into the 63 bytes of a role's name. */
const shortened = (name: string): string => (/^[\w-]{1,20}$/.test(name) ? name : `#${digest(name)}`);

export const groupPrefixOf = (database: string): string => `${GROUP_PREFIX}${shortened(database)}:`;

/** Only an owner may alter or drop an object. Access to one schema must not bring all that the database's owner has. */
function ownerOf({ owner, schemas }: WantedDatabase, schema?: string): string | undefined {
  if (schema === undefined) return owner;
  const own = schemas.find(({ name }) => name === schema)?.owner;
  return own === owner ? undefined : own;
}

/** `mayActAs` says which owners may have members. */
export function grantGroups(database: WantedDatabase, mayActAs: (role: string) => boolean): GrantGroup[] {
  const groups = new Map<string, GrantGroup>();
  const join = (role: string, kind: string, parts: Omit<GrantGroup, 'name' | 'members'>): void => {
    const name = `${groupPrefixOf(database.name)}${kind}${parts.schema ? `:${shortened(parts.schema)}` : ''}`;
    groups.set(name, { ...parts, name, members: [...new Set([...(groups.get(name)?.members ?? []), role])] });
  };
  for (const { role, access, schemas = [undefined] } of database.grants) {
    for (const schema of schemas) {
      join(role, access, { access, schema });
      const actsAs = access === 'owner' ? ownerOf(database, schema) : undefined;
      if (actsAs && actsAs !== role && mayActAs(actsAs)) join(role, 'as-owner', { actsAs, schema });
    }
  }
  return [...groups.values()];
}
