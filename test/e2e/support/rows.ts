/** Commits each as a row of its own, through the published Secret. */
export async function commit(db, ...names) {
  await db.query('CREATE TABLE IF NOT EXISTS rows (n serial PRIMARY KEY, name text)');
  for (const name of names) await db.query(`INSERT INTO rows (name) VALUES ('${name}')`);
}

export const ROWS = "SELECT string_agg(name, ' ' ORDER BY n) AS names FROM rows";

/** Through the published Secret, which so is shown to log in. */
export async function rowsOf(db) {
  return (await db.query(ROWS))[0].names;
}

/** SQL for a table `t`. Each round fills one WAL segment of 16 MB. */
export const churn = (rounds) => 'INSERT INTO t VALUES (0); SELECT pg_switch_wal(); CHECKPOINT;'.repeat(rounds);
