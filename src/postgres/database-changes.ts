import type { WantedDatabase } from '../builders/postgres/access/wanted-access.ts';
import { identifier, literal, plpgsql, type Statement } from './sql.ts';

// To run in the database. Each writes nothing if it has been done.

export function extensionChanges({ extensions }: WantedDatabase): Statement[] {
  const statements = extensions.flatMap(({ name, version }) =>
    [
      `CREATE EXTENSION IF NOT EXISTS ${identifier(name)} ${version ? `VERSION ${literal(version)}` : ''} CASCADE`,
      ...(version ? [`ALTER EXTENSION ${identifier(name)} UPDATE TO ${literal(version)}`] : []),
    ].map((sql) => ({ about: name, sql })),
  );
  return statements.length > 0
    ? [{ about: '', sql: 'SET search_path = public' }, ...statements, { about: '', sql: 'RESET search_path' }]
    : [];
}

export function schemaChanges({ schemas }: WantedDatabase): Statement[] {
  return schemas.map(({ name, owner }) => ({
    about: `schema ${name}`,
    sql: plpgsql(`
      DECLARE
        wanted name := ${owner ? literal(owner) : 'NULL'};
        has name := (SELECT pg_get_userbyid(nspowner) FROM pg_namespace WHERE nspname = ${literal(name)});
      BEGIN
        IF has IS NULL THEN
          EXECUTE format('CREATE SCHEMA %I AUTHORIZATION %I', ${literal(name)},
            coalesce(wanted, (SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = current_database())));
        ELSIF has <> wanted THEN
          EXECUTE format('ALTER SCHEMA %I OWNER TO %I', ${literal(name)}, wanted);
        END IF;
      END`),
  }));
}

/** They fail if the database was made with others than the spec names. */
export function encodingChecks({ encoding, locale }: WantedDatabase): Statement[] {
  const check = (field: string, has: string, isSame: string): Statement => ({
    about: field,
    sql: plpgsql(`
      DECLARE has text;
      BEGIN
        SELECT ${has} INTO has FROM pg_database WHERE datname = current_database() AND NOT (${isSame});
        IF FOUND THEN RAISE 'its ${field} is %, which cannot be changed once it is made', has; END IF;
      END`),
  });
  // en_US.utf8 is en_US.UTF-8.
  const spelt = (name: string): string => `lower(replace(${name}, '-', ''))`;
  return [
    ...(encoding
      ? [check('encoding', 'pg_encoding_to_char(encoding)', `encoding = pg_char_to_encoding(${literal(encoding)})`)]
      : []),
    ...(locale ? [check('locale', 'datcollate', `${spelt('datcollate')} = ${spelt(literal(locale))}`)] : []),
  ];
}
