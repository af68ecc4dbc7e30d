import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Address, Kind, Live } from '../src/api/common/objects.ts';
import { Connection, collectionPath, loadKubeConfig, objectPath } from '../src/kube/connection.ts';

export const api = new Connection(loadKubeConfig());

export async function run(program: string, args: string[], input = ''): Promise<string> {
  const running = promisify(execFile)(program, args, { maxBuffer: 2 ** 28 });
  running.child.stdin?.on('error', () => undefined).end(input);
  return (await running).stdout.trim();
}

export function create(kind: Kind, namespace: string | undefined, body: object): Promise<unknown> {
  return api.json({ method: 'POST', path: collectionPath(kind, namespace), body });
}

export function patch(address: Address, body: object, subresource = ''): Promise<unknown> {
  const path = objectPath(address) + subresource;
  return api.json({ method: 'PATCH', path, body, contentType: 'application/merge-patch+json' });
}

export async function list<K extends Kind>(kind: K, namespace?: string, labelSelector?: string): Promise<Live<K>[]> {
  const call = { path: collectionPath(kind, namespace), query: { labelSelector } };
  return (await api.json<{ items: Live<K>[] }>(call)).items;
}

/** Gives the first answer that is not false, and takes an error for "not yet". */
export async function until<T>(what: string, ask: () => T | Promise<T>, everyMs = 200): Promise<NonNullable<T>> {
  const deadline = Date.now() + 20 * 60_000;
  let cause: unknown;
  while (Date.now() < deadline) {
    try {
      const answer = await ask();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    await sleep(everyMs);
  }
  throw new Error(`waited 20 minutes for ${what}`, { cause });
}

export const secondsSince = (start: number): number => (performance.now() - start) / 1000;

export const say = (text: string): void => console.error(`${new Date().toISOString().slice(11, 19)} ${text}`);
