import { expect, test } from 'vitest';
import { ApiError } from '../../src/kube/connection.ts';
import { Lease } from '../../src/kube/lease.ts';

/** Runs a candidate until its first renewal has been dealt with. `meddle` may change the Lease before that. */
async function renewOnce(meddle) {
  const [methods, ending] = [[], new AbortController()];
  let stored = { metadata: { resourceVersion: 1 } };
  const json = async ({ method, body }) => {
    if (methods.push(method) === 3) {
      stored = meddle(stored);
      ending.abort();
    }
    if (method === 'GET') return stored;
    if (body.metadata.resourceVersion !== stored.metadata.resourceVersion) throw new ApiError(409, 'it has changed');
    stored = { ...body, metadata: { resourceVersion: stored.metadata.resourceVersion + 1 } };
    return stored;
  };
  const lease = new Lease({ json }, { namespace: 'ops', name: 'howdah', identity: 'me' }, console);
  await lease.run(ending.signal, () => undefined);
  return { renewal: methods.slice(2), held: lease.held, holder: stored.spec.holderIdentity };
}

const heldBy = (holderIdentity) => () => ({ metadata: { resourceVersion: 9 }, spec: { holderIdentity } });

test.concurrent.each([
  ['with one request', (lease) => lease, { renewal: ['PUT'], held: true, holder: 'me' }],
  ['after a write whose answer was lost', heldBy('me'), { renewal: ['PUT', 'GET', 'PUT'], held: true, holder: 'me' }],
  ['never over another holder', heldBy('other'), { renewal: ['PUT', 'GET'], held: false, holder: 'other' }],
])('a leader renews its Lease %s', async (_, meddle, expected) => {
  expect(await renewOnce(meddle)).toEqual(expected);
});
