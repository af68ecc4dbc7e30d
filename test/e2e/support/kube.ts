import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection, collectionPath, hasStatus, loadKubeConfig, objectPath } from './product.ts';

export { sleep };

export const api = new Connection(loadKubeConfig());

export function run(program, args, input = '') {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      error
        ? reject(
            Object.assign(new Error(`${program} ${args.join(' ')}: ${stderr || stdout || error.message}`), { stdout }),
          )
        : resolve(stdout.trim()),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}

export const kubectl = (...args) => run('kubectl', args);
export const local = (...args) => run('scripts/local', args);
export const apply = (manifest, ...flags) => run('kubectl', ['apply', '-f', '-', ...flags], JSON.stringify(manifest));

export async function get(kind, namespace, name) {
  try {
    return await api.json({ path: objectPath({ kind, namespace, name }) });
  } catch (error) {
    if (hasStatus(error, 404)) return undefined;
    throw error;
  }
}

export async function list(kind, namespace, labelSelector) {
  return (await api.json({ path: collectionPath(kind, namespace), query: { labelSelector } })).items;
}

export function patch(kind, namespace, name, body) {
  const path = objectPath({ kind, namespace, name });
  return api.json({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
}

export function remove(kind, namespace, name, options = {}) {
  return api.json({ method: 'DELETE', path: objectPath({ kind, namespace, name }), body: options });
}

/** A check that took long, as one that runs a command in a pod does, is made less often: it takes CPU from the product. */
const restAfter = (startedAt) => sleep(Math.min(500 + 4 * (Date.now() - startedAt), 2000));

/** Runs the assertions until they hold. The limit only ends a test that would otherwise hang. */
export async function eventually(assertions, seconds = 480) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const startedAt = Date.now();
    try {
      return await assertions();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await restAfter(startedAt);
    }
  }
}

/** Runs the assertions again and again for that long. */
export async function throughout(seconds, assertions) {
  const end = Date.now() + seconds * 1000;
  do {
    const startedAt = Date.now();
    await assertions();
    await restAfter(startedAt);
  } while (Date.now() < end);
  await assertions();
}
