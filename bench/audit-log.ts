import { readdir } from 'node:fs/promises';
import { run } from './support.ts';

const STATE = process.env.HOWDAH_LOCAL_STATE ?? '';

export interface Request {
  auditID: string;
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  objectRef?: { resource: string };
}

/** Those that the API server has logged since then, and whose entry matches the pattern. */
export async function requestsSince(since: string, pattern: string): Promise<Request[]> {
  const logs = (await readdir(STATE)).filter((name) => /^audit.*\.log$/.test(name)).map((name) => `${STATE}/${name}`);
  const entries = (await run('grep', ['-hE', pattern, ...logs])).split('\n').map((line) => JSON.parse(line) as Request);
  // A watch is logged when it begins, and again when it ends.
  const requests = new Map(entries.map((each) => [each.auditID, each]));
  return [...requests.values()].filter(({ requestReceivedTimestamp }) => requestReceivedTimestamp > since);
}
