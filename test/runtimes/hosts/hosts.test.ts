import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../../src/lib/shell.ts';
import { piecesOf } from '../../../src/runtimes/hosts/data-directory.ts';
import { knownKeys } from '../../../src/runtimes/hosts/known-hosts.ts';
import { SEED } from '../../support/world.ts';

test('any text is one word to a real shell', () => {
  const text = fc.string({ unit: fc.constantFrom(...'\'"\\$`!*; \n\t&|(){}~#-aé'.split('')) });
  const words = fc.sample(text, SEED);
  const output = execFileSync('sh', ['-c', `printf '%s\\0' ${words.map(shellWord).join(' ')}`], { encoding: 'utf8' });
  expect(output.split('\0').slice(0, -1)).toEqual(words);
});

test('known hosts are matched by name, port, pattern and negation', () => {
  const file = [
    '\uFEFFdb.example.org,192.0.2.1 ssh-ed25519 plain a comment',
    '# db.example.org ssh-ed25519 commented',
    '[db.example.org]:2222\tssh-rsa\tport',
    '*.example.org,!bad.example.org ssh-ed25519 wild',
    '@revoked * ssh-ed25519 old',
    '@cert-authority * ssh-ed25519 authority',
  ].join('\r\n');
  const keys = (host, port = 22) => knownKeys(file, host, port).map(({ key, revoked }) => (revoked ? `-${key}` : key));
  expect(keys('DB.example.org')).toEqual(['plain', 'wild', '-old']);
  expect(keys('db.example.org', 2222)).toEqual(['port', '-old']);
  expect(keys('bad.example.org')).toEqual(['-old']);
  expect(keys('192x0.2.1')).toEqual(['-old']);
});

test('the pieces of a directory are bounded, and hold each byte once', () => {
  const sizes = fc.array(fc.oneof(fc.nat(9000), fc.nat(70 * 2 ** 20), fc.constant(16 * 2 ** 20)));
  fc.assert(
    fc.property(sizes, (all) => {
      const pieces = piecesOf(all.map((bytes, index) => ({ path: String(index), bytes })));
      const copied = all.map(() => undefined);
      for (const { paths = [], path, offset, bytes } of pieces) {
        expect(bytes).toBeLessThanOrEqual(16 * 2 ** 20);
        for (const whole of paths) copied[whole] = (copied[whole] ?? 0) + all[whole];
        if (path) copied[path] = (copied[path] ?? 0) === offset ? offset + bytes : Number.NaN;
      }
      expect(copied).toEqual(all);
    }),
    SEED,
  );
});
