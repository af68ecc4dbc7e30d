import { expect } from 'vitest';
import { test } from '../support/sandbox.ts';

/** Has the image's Patroni ask after a member whose first request fails after so many seconds. */
const ASK = `
import sys, time
from types import SimpleNamespace as Thing
from howdah.mends.member import Ha

requests = []
def request(member, **options):
    requests.append(member)
    if len(requests) == 1:
        time.sleep(float(sys.argv[1]))
        raise OSError(9, "Bad file descriptor")
    return Thing(data=b'{"role": "replica", "xlog": {"received_location": 1}}')

status = Ha.fetch_node_status(Thing(patroni=Thing(request=request)), Thing(name="db-2-0", api_url=""))
print(status.reachable, len(requests))
`;

test('one broken connection does not rule a member out of an election, and silence does', async ({ create }) => {
  const db = await create({ instances: 1 });
  await db.ready();
  expect(await db.exec('db-1', ['python3', '-c', ASK, '0'])).toBe('True 2');
  expect(await db.exec('db-1', ['python3', '-c', ASK, '2'])).toBe('False 1');
});
