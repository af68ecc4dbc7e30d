import { expect, test } from 'vitest';
import { runTask } from '../../src/actors/postgres/backups/run-task.ts';
import { HostRefusal } from '../../src/runtimes/hosts/ssh.ts';

const TASK = { instance: 'db-1', task: 'backup' };

/** A container that knows no task, and whose connection drops when one is started. */
async function run(_instance, [, verb]) {
  if (verb === 'start') throw new HostRefusal('CommandFailed', 'the connection dropped');
  return JSON.stringify({ phase: 'absent', message: '' });
}

test('a start that fails is an error to be tried again, and not a failed task', async () => {
  await expect(runTask(TASK, { run }, () => ({}))).rejects.toThrow('the connection dropped');
});

test('a request that is refused is a failed task', async () => {
  const request = () => Promise.reject(new HostRefusal('UnknownHostKey', 'not in knownHosts'));
  expect(await runTask(TASK, { run }, request)).toMatchObject({ task: { phase: 'failed', cause: 'UnknownHostKey' } });
});
