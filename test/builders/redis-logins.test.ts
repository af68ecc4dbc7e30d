import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextLogin, OVERLAP_MS } from '../../src/builders/redis/user-secret.ts';

const step = fc.record({
  afterMs: fc.nat(OVERLAP_MS),
  given: fc.option(fc.constantFrom('a', 'b', 'c'), { nil: undefined }),
  isPublished: fc.boolean(),
});

test('servers take the published password at every moment', () => {
  fc.assert(
    fc.property(fc.array(step), (steps) => {
      let [now, published, login] = [0, 'first', { password: 'first', since: 0 }];
      for (const [index, { afterMs, given, isPublished }] of steps.entries()) {
        now += afterMs;
        login = nextLogin({ rotateEvery: '5m' }, login, { published, given, generated: `new ${index}` }, now);
        expect([login.password, login.former?.password]).toContain(published);
        if (isPublished) published = login.password;
      }
    }),
    { seed: 1 },
  );
});

test('a former password ends only once its successor has been published for the overlap', () => {
  const after = (login, published, now) => nextLogin({}, login, { published, given: 'new', generated: '' }, now);
  const changed = after({ password: 'old', since: 0 }, 'old', 0);
  const published = after(after(changed, 'old', 9 * OVERLAP_MS), 'new', 10 * OVERLAP_MS);
  expect([
    after(published, 'new', 11 * OVERLAP_MS - 1).former?.password,
    after(published, 'new', 11 * OVERLAP_MS).former,
  ]).toEqual(['old', undefined]);
});
