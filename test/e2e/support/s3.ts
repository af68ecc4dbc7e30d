import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { expect } from 'vitest';
import { eventually } from './kube.ts';
import { borrowSecrets } from './secrets.ts';

const S3 = 's3.howdah.test';
/** SeaweedFS's own view of the bucket, which needs no signature. */
const FILER = 'http://127.0.0.1:8888/buckets/backups';
/** A connection that sends more is an upload. */
const LARGEST_REQUEST = 100_000;

/** An encrypted repository at a path that no other test has. */
export async function repositoryIn(namespace, name = 'main', more = {}) {
  await borrowSecrets(namespace, 's3', 's3-ca', 'backup-key');
  const s3 = {
    endpoint: `https://${S3}`,
    bucket: 'backups',
    path: `${namespace}/${name}`,
    credentialsSecret: 's3',
    caSecret: 's3-ca',
  };
  return { name, encryptionSecret: 'backup-key', ...more, s3: { ...s3, ...more.s3 } };
}

/** Every object under a path, with what changes when it is written. */
export async function objectsUnder(path) {
  const response = await fetch(`${FILER}/${path}/?limit=10000`, { headers: { accept: 'application/json' } });
  const entries = response.ok ? ((await response.json()).Entries ?? []) : [];
  const found = await Promise.all(
    entries.map(({ FullPath, Mode, Mtime, FileSize }) => {
      const name = FullPath.replace('/buckets/backups/', '');
      return Mode >= 2 ** 31 ? objectsUnder(name) : Promise.resolve({ [name]: `${FileSize} ${Mtime}` });
    }),
  );
  return Object.assign({}, ...found);
}

export const readObject = async (name) => Buffer.from(await (await fetch(`${FILER}/${name}`)).arrayBuffer());

export async function writeObject(name, body) {
  expect((await fetch(`${FILER}/${name}`, { method: 'PUT', body })).ok).toBe(true);
}

export async function removeObject(name) {
  expect((await fetch(`${FILER}/${name}`, { method: 'DELETE' })).ok).toBe(true);
}

/** A way to the S3 server that one test can cut, or hold still, without troubling the others. */
export async function s3Link() {
  const sockets = new Set();
  const link = { state: 'up' };
  const server = createServer((client) => {
    if (link.state === 'cut') return void client.resetAndDestroy();
    const upstream = connect(443, S3);
    for (const socket of [client, upstream]) {
      sockets.add(socket);
      socket
        .on('error', () => undefined)
        .on('close', () => {
          sockets.delete(socket);
          for (const each of [client, upstream]) each.destroy();
        });
    }
    upstream.pipe(client);
    let sent = 0;
    const goOn = () => {
      if (link.state === 'held' && !client.destroyed) setTimeout(goOn, 100);
      else client.resume();
    };
    client.on('data', (chunk) => {
      upstream.write(chunk);
      sent += chunk.length;
      if (!(link.state === 'slow' && chunk.length >= 8192) && !(link.state === 'held' && sent > LARGEST_REQUEST))
        return;
      client.pause();
      setTimeout(goOn, 100);
    });
  });
  await once(server.listen(0, S3), 'listening');
  return Object.assign(link, {
    endpoint: `https://${S3}:${server.address().port}`,
    holdUploads: () => (link.state = 'held'),
    cut: () => {
      link.state = 'cut';
      for (const socket of sockets) socket.destroy();
    },
    close: () => {
      link.cut();
      server.close();
    },
  });
}

/** Waits until the cluster is ready and each repository has a backup that leads to its data. */
export function protectedBy(db, seconds) {
  return eventually(async () => {
    const status = await db.status();
    expect(status, status.step).toMatchObject({ Ready: 'True', Archiving: 'True' });
    expect(status.repositories.map(({ needsFullBackup }) => needsFullBackup)).not.toContain(true);
    return status;
  }, seconds);
}

/** Closes the WAL segment, and gives its name. */
export async function switchWAL(db) {
  return db.psql((await db.status()).primary, 'SELECT pg_walfile_name(pg_switch_wal() - 1)', 'postgres');
}

/** Waits until all that has been committed is in the repository. */
export async function archived(db, { s3: { path } }) {
  const segment = await switchWAL(db);
  await eventually(async () =>
    expect(JSON.parse(await readObject(`${path}/howdah.progress`)).wal >= segment).toBe(true),
  );
}

/** A cluster whose first backup is in `db.repository`. */
export async function backedUp({ create, namespace }, spec = {}, more = {}) {
  const repository = await repositoryIn(namespace, 'main', more);
  const db = await create({ instances: 1, backup: { repositories: [repository] }, ...spec });
  await protectedBy(db);
  return Object.assign(db, { repository });
}

/** Waits until the condition Archiving is false for that reason. */
export const notArchiving = (db, reason, message) =>
  eventually(async () =>
    expect((await db.status()).conditions.find(({ type }) => type === 'Archiving')).toMatchObject({
      status: 'False',
      reason,
      message: expect.stringMatching(message),
    }),
  );
