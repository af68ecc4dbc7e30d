import { expect, test } from 'vitest';
import { Backup } from '../../src/actors/postgres/backups/backup.ts';
import { world } from '../support/world.ts';

test.each([
  ['', 'retry', []],
  ['same', 'done', ['start']],
])('a backup waits until its pod has the latest settings: %j', async (comparison, result, started) => {
  const verbs = [];
  const run = async (_, command) => {
    const [program, verb] = command.slice(-3);
    if (program !== 'howdah-task') return comparison;
    verbs.push(verb);
    return JSON.stringify({ phase: verb === 'show' ? 'absent' : 'running', message: '' });
  };
  const observation = world({ instances: { 'db-1': { primary: true } } });
  const outcome = await Backup.run(
    { instance: 'db-1', task: 't' },
    { observation, run, kube: { patch: () => undefined } },
  );
  expect(outcome.result).toBe(result);
  expect(verbs).toEqual(['show', ...started]);
});
