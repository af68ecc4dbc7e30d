import { secretTexts } from './secrets.ts';

/** The keys of a role's published Secret, found through status. */
export async function publishedFor(db, role) {
  return secretTexts(db.namespace, (await db.status()).roles.find(({ name }) => name === role).secret);
}

/** Runs SQL with libpq, given nothing but the published `uri`. */
export async function asRole(db, role, sql) {
  return db.psql((await db.status()).primary, sql, (await publishedFor(db, role)).uri);
}
