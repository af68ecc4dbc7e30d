import fc from 'fast-check';
import { expect, test } from 'vitest';
import { grantGroups, groupPrefixOf } from '../../src/builders/postgres/access/grant-groups.ts';
import { SEED } from '../support/world.ts';

const name = fc.oneof(
  fc.string({ unit: fc.constantFrom('a', ':', '#', 'é', '-'), minLength: 1, maxLength: 3 }),
  fc.stringMatching(/^a{18,63}$/),
);

test("a group's name fits a role's, and belongs to one database and one schema alone", () => {
  const namesOf = (database, schema) =>
    grantGroups(
      {
        name: database,
        owner: 'owner',
        schemas: [{ name: schema, owner: 'other' }],
        grants: [{ role: 'app', access: 'owner', schemas: [schema] }],
      },
      () => true,
    ).map((group) => group.name);
  fc.assert(
    fc.property(name, name, name, name, (database, schema, otherDatabase, otherSchema) => {
      for (const each of namesOf(database, schema)) {
        expect(Buffer.byteLength(each)).toBeLessThanOrEqual(63);
        expect(each.startsWith(groupPrefixOf(otherDatabase))).toBe(database === otherDatabase);
        expect(namesOf(database, otherSchema).includes(each)).toBe(schema === otherSchema);
      }
    }),
    SEED,
  );
});
