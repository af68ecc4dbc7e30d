import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wholeOrNothing } from '../../../src/runtimes/hosts/connection.ts';
import { factsScript, parseFacts } from '../../../src/runtimes/hosts/facts.ts';
import { recordScript } from '../../../src/runtimes/hosts/scripts.ts';
import { SEED } from '../../support/world.ts';

function sandbox(onTestFinished) {
  const home = mkdtempSync(`${tmpdir()}/howdah-`);
  onTestFinished(() => rmSync(home, { recursive: true }));
  // A docker that has no containers, so that none on this machine is asked.
  const script = (lines) => wholeOrNothing(`timeout() { :; }\n${lines}`);
  const shell = (input) => spawnSync('sh', ['-s'], { cwd: home, input, encoding: 'utf8' });
  return { home, script, shell };
}

const recordOf = (note) => ({ kind: 'StatefulSet', metadata: { name: 'db-a', annotations: { note } } });

test('any text reaches a host and comes back', ({ onTestFinished }) => {
  const { home, script, shell } = sandbox(onTestFinished);
  const unit = fc.constantFrom("'", '"', '\\', '\n', '$(id)', '`', ' ', '  ', '%s', '}', ';', 'é', '😀', '\\n');
  const property = fc.property(fc.string({ unit }), (note) => {
    expect(shell(script(`echo {} >owner\n${recordScript(recordOf(note))}`)).stderr).toBe('');
    expect(parseFacts(shell(script(factsScript(home))).stdout, Date.now(), Date.now()).records).toEqual([
      recordOf(note),
    ]);
  });
  fc.assert(property, { ...SEED, numRuns: 25 });
});

test('a script that is cut short anywhere does nothing', ({ onTestFinished }) => {
  const { home, script, shell } = sandbox(onTestFinished);
  const whole = script(recordScript(recordOf('note')));
  for (let length = 0; length <= whole.lastIndexOf('}'); length += 5) shell(whole.slice(0, length));
  expect(existsSync(`${home}/records`)).toBe(false);
  shell(whole);
  expect(existsSync(`${home}/records/StatefulSet.db-a`)).toBe(true);
});
