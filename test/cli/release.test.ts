import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test.each([
  [[], /name a registry/],
  [['https://registry.example.org'], /with no scheme/],
  [['a.example.org', 'b.example.org'], /takes one registry/],
  [['a.example.org', '--version', 'latest'], /'latest' is not a version/],
  [['a.example.org', '--postgres=14'], /from 15 to 18/],
  [['a.example.org', '--builder'], /--builder needs a value/],
  [['a.example.org', '--builder', 'absent-builder'], /it needs absent-builder/],
  [['a.example.org', '--push'], /no option --push/],
])('scripts/release refuses %j before it builds anything', (args, cause) => {
  expect(spawnSync('scripts/release', args, { encoding: 'utf8' })).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(cause),
  });
});
