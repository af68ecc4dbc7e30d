import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { describeBytes, MiB } from '../../lib/quantity.ts';
import { type Parsed, parseManifests } from './parse-manifests.ts';

const MAX_FILE_BYTES = 4 * MiB;

async function readLimited(source: AsyncIterable<Buffer>, name: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of source) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(`${name} is larger than the limit of ${describeBytes(MAX_FILE_BYTES)}`);
    chunks.push(chunk);
  }
  return legacyHookDecode(Buffer.concat(chunks), 'utf-8');
}

/** Like kubectl, takes a folder for the manifests directly in it. */
async function filesAt(path: string): Promise<string[]> {
  if (path === '-' || !(await stat(path)).isDirectory()) return [path];
  const names = (await readdir(path)).filter((name) => /\.(ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}

/** `-` is standard input. */
export async function readManifests(paths: string[]): Promise<Parsed> {
  const all: Parsed = { manifests: [], problems: [] };
  for (const path of (await Promise.all(paths.map(filesAt))).flat()) {
    const name = path === '-' ? '<stdin>' : path;
    const text = await readLimited(path === '-' ? process.stdin : createReadStream(path), name);
    const { manifests, problems } = parseManifests(text, name);
    all.manifests = all.manifests.concat(manifests);
    all.problems = all.problems.concat(problems);
  }
  return all;
}
