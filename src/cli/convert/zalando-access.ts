import type { Field, Json } from './foreign-manifest.ts';

/** That of Zalando's operator, unless it is configured otherwise. */
const ROTATE_EVERY = '90d';

const LEVELS = { owner: 'owner', writer: 'write', reader: 'read' };

function usersOf(spec: Field): Json[] {
  const users = spec.at('users').entries();
  const among = (list: string): string[] =>
    spec
      .at(list)
      .items()
      .flatMap((item) => (users.some(([name]) => name === item.value) ? (item.text() ?? []) : []));
  const [overlapping, inPlace] = [among('usersWithSecretRotation'), among('usersWithInPlaceSecretRotation')];
  // Here no password is rotated unless its role says so.
  spec.at('usersIgnoringSecretRotation').take();
  return users.map(([name, flags]) => ({
    name,
    flags: flags.texts(),
    rotateEvery: [...overlapping, ...inPlace].includes(name) ? ROTATE_EVERY : undefined,
    overlap: overlapping.includes(name) ? '30d' : undefined,
  }));
}

/** The three roles that Zalando's operator makes for a database or a schema, and perhaps a login for each. */
function standardRoles(prefix: string, hasUsers: boolean, namespace?: string): Json[] {
  return Object.keys(LEVELS).flatMap((level) => {
    const name = `${prefix}_${level}`;
    const login = { name: `${name}_user`, memberOf: [name], secret: { namespaces: namespace && [namespace] } };
    return [{ name, flags: ['nologin'] }, ...(hasUsers ? [login] : [])];
  });
}

const standardGrants = (prefix: string, schemas?: string[]): Json[] =>
  Object.entries(LEVELS).map(([level, access]) => ({ role: `${prefix}_${level}`, access, schemas }));

function prepared(name: string, database: Field): { roles: Json[]; database: Json } {
  const namespace = database.at('secretNamespace').text();
  const given = database.at('schemas').entries();
  const schemas = (given.length > 0 ? given : [['data', database.at('schemas', 'data')] as const]).map(
    ([schema, field]) => ({
      name: schema,
      prefix: field.at('defaultRoles').flag() === false ? undefined : `${name}_${schema}`,
      hasUsers: !!field.at('defaultUsers').flag(),
    }),
  );
  const extensions = database
    .at('extensions')
    .entries()
    .map(([extension, schema]) => {
      if (schema.text() !== 'public') schema.remark('the extension is made in the schema public');
      return { name: extension };
    });
  const own = schemas.flatMap(({ prefix, ...rest }) => (prefix ? { prefix, ...rest } : []));
  return {
    roles: [
      ...standardRoles(name, !!database.at('defaultUsers').flag(), namespace),
      ...own.flatMap(({ prefix, hasUsers }) => standardRoles(prefix, hasUsers, namespace)),
    ],
    database: {
      name,
      owner: `${name}_owner`,
      extensions,
      schemas: schemas.map((schema) => ({ name: schema.name, owner: schema.prefix && `${schema.prefix}_owner` })),
      grants: [...standardGrants(name), ...own.flatMap((schema) => standardGrants(schema.prefix, [schema.name]))],
    },
  };
}

export function zalandoAccess(spec: Field): { roles: Json[]; databases: Json[] } {
  const all = spec
    .at('preparedDatabases')
    .entries()
    .map(([name, database]) => prepared(name, database));
  const plain = spec
    .at('databases')
    .entries()
    .map(([name, owner]) => ({ name, owner: owner.text() }));
  return {
    roles: [...usersOf(spec), ...all.flatMap(({ roles }) => roles)],
    databases: [...plain, ...all.map(({ database }) => database)],
  };
}
