import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseLog } from '../../src/cli/logs/member-log.ts';
import { pipeDump } from '../../src/cli/recover/pipe.ts';
import { windowRefusal } from '../../src/cli/recover/window.ts';
import { END_OF_DUMP } from '../../src/postgres/recovery/dump.ts';
import { parseTableName } from '../../src/postgres/recovery/table-names.ts';
import { lastErrorIn } from '../../src/postgres/server-log.ts';
import { identifier } from '../../src/postgres/sql.ts';

test('any name that is quoted as in SQL is read back', () => {
  const name = fc.string({ minLength: 1, unit: fc.constantFrom('a', 'B', '.', '"', ' ', 'é', '\n', "'") });
  const readsBack = (schema, table) => {
    expect(parseTableName(`${identifier(schema)}.${identifier(table)}`)).toMatchObject({ schema, name: table });
  };
  fc.assert(fc.property(name, name, readsBack), { seed: 1 });
  expect(parseTableName('Örders_A')).toMatchObject({ schema: undefined, name: 'Örders_a' });
});

test.each(['', 'a.b.c', 'a"b', "o'x", '"a', 'a.', 'a b', '""'])('%j is no name of a table', (name) => {
  expect(() => parseTableName(name)).toThrow(/is not the name of a table/);
});

test.each([
  ['2030-01-05T00:00Z', {}, 'taken'],
  ['2030-01-08T00:00Z', {}, 'taken'],
  ['2030-01-08T00:00Z', { problem: { message: 'It is down' } }, /is outside .* It is down/],
  ['2030-01-01T00:00Z', {}, /is outside/],
  ['2030-01-01T00:00Z', { gaps: [{ from: '2030-01-02T00:00Z' }] }, 'taken'],
  ['2030-01-03T00:00Z', { gaps: [{ from: '2030-01-02T00:00Z' }] }, /is outside/],
  ['2030-01-10T00:00Z', {}, /in the future/],
])('a recovery to %s with %j', (time, more, refusal) => {
  const repository = {
    name: 'main',
    recoverableFrom: '2030-01-04T00:00Z',
    recoverableTo: '2030-01-07T00:00Z',
    ...more,
  };
  expect(windowRefusal(repository, time, Date.parse('2030-01-09')) ?? 'taken').toMatch(refusal);
});

test.each([
  [`rows${END_OF_DUMP}`, 0, `BEGIN rows${END_OF_DUMP}COMMIT`, 'printed'],
  ['rows', 0, 'BEGIN rows', /cut short/],
  ['rows', 1, 'BEGIN rows', /pg_dump failed/],
])('the dump %j with exit code %i', async (dumped, code, sent, outcome) => {
  const dumping = async (_, __, { stdout, stderr }) => {
    for (const byte of dumped) stdout.write(byte);
    stderr.write('pg_dump failed');
    return code;
  };
  let received = Promise.resolve([]);
  const loading = async (_, __, { stdin, stdout }) => {
    received = stdin.toArray();
    await received;
    stdout.write('printed');
    return 0;
  };
  const [from, to] = [dumping, loading].map((attach) => ({ runtime: { attach }, instance: 'db-1' }));
  const load = { command: [], before: 'BEGIN ', after: 'COMMIT' };
  expect(await pipeDump(from, to, { command: [], stdin: '' }, load).catch(String)).toMatch(outcome);
  expect((await received).join('')).toBe(sent);
});

test("the kubelet's times and those of the kept log sort alike", () => {
  const log = '2030-01-01T01:00:00.123456789+01:00 one\n2030-01-01T00:00:00.2Z \ttwo\nno time\n';
  expect(parseLog('db-1', log).map(({ time, text }) => [time, text])).toEqual([
    ['2030-01-01T00:00:00.123456Z', 'one'],
    ['2030-01-01T00:00:00.200000Z', '\ttwo'],
  ]);
});

test("the operator finds a server's error in a log of JSON, and passes over a client's", () => {
  const fatal = (more) => JSON.stringify({ logger: 'postgres', level: 'FATAL', pid: 7, ...more });
  const log = [fatal({ message: 'no space' }), fatal({ message: 'bad password', user: 'a', database: 'b' })];
  expect(lastErrorIn(log.join('\n'))).toBe('FATAL: no space');
});
