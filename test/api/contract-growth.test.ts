import { readdirSync, readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { contractSchema } from '../../scripts/generate/image-contract.ts';

/** Users run images with these contracts, so the files are never edited. */
const releases = readdirSync('test/api')
  .filter((name) => /^contract-version-\d+\.json$/.test(name))
  .map((name) => JSON.parse(readFileSync(`test/api/${name}`, 'utf8')));
const released = releases.find(({ version }) => version === 1);
const current = JSON.parse(JSON.stringify(contractSchema()));

/** Where `now` differs from `before` by more than new messages, commands and optional fields. */
function breaks(before, now, path = '', mayGrow = false) {
  if (typeof before !== 'object' || typeof now !== 'object') return before === now ? [] : [path];
  return Object.keys(mayGrow ? before : { ...before, ...now }).flatMap((key) => {
    if (!mayGrow && ['description', 'version', '$comment'].includes(key)) return [];
    if (!mayGrow && key === 'required')
      return isDeepStrictEqual(new Set(before.required), new Set(now.required)) ? [] : [`${path}/required`];
    return breaks(
      before[key],
      now[key],
      `${path}/${key}`,
      !mayGrow && ['$defs', 'commands', 'input', 'properties'].includes(key),
    );
  });
}

test.each(releases)('the contract has only grown since version $version, and if so has a higher one', (release) => {
  expect(breaks(release, current)).toEqual([]);
  const hasGrown = breaks(current, release).length > 0;
  expect(current.version).toBeGreaterThanOrEqual(release.version + Number(hasGrown));
});

test.each([
  ['an optional field', ({ $defs }) => ($defs.gate.properties.more = { type: 'string' }), []],
  ['a message', ({ $defs }) => ($defs.more = { type: 'string' }), []],
  ['a required field', ({ $defs }) => $defs.survey.required.push('problem'), ['/$defs/survey/required']],
  ['a first required field', ({ $defs }) => ($defs.gate.required = ['open']), ['/$defs/gate/required']],
  ['another type', ({ $defs }) => ($defs.gate.properties.open.type = 'string'), ['/$defs/gate/properties/open/type']],
  [
    'a field less',
    ({ $defs }) => delete $defs.volumeReport.anyOf[1].properties.version,
    ['/$defs/volumeReport/anyOf/1/properties/version'],
  ],
  ['a command less', ({ commands }) => delete commands['howdah-standby'], ['/commands/howdah-standby']],
])('growth is told from a break: %s', (_, change, expected) => {
  const changed = structuredClone(released);
  change(changed);
  expect(breaks(released, changed)).toEqual(expected);
});
