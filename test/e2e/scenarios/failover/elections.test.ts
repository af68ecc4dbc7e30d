import { expect } from 'vitest';
import { test } from '../../support/sandbox.ts';

/** Has the image's Patroni put both its questions to a member, whose first request fails after so many seconds. */
const ASK = `
import sys, time
from types import SimpleNamespace as Thing
from howdah.mends.member import Ha
from patroni.dcs import RemoteMember

def answering(data):
    def request(*arguments, **options):
        ha.requests += 1
        if ha.requests == 1:
            time.sleep(float(sys.argv[1]))
            raise OSError(9, "Bad file descriptor")
        return Thing(status=200, headers={}, data=data)
    ha = Thing(patroni=Thing(request=request), requests=0)
    return ha

member = RemoteMember("db-2-0", {"api_url": "https://db-2-0:8008/patroni"})
election = answering(b'{"role": "replica", "xlog": {"received_location": 1}}')
print(Ha.fetch_node_status(election, member).reachable, election.requests)
failsafe = answering(b"Accepted")
print(Ha.call_failsafe_member(failsafe, {}, member).accepted, failsafe.requests)
`;

test('in an election and in failsafe mode, one broken connection is forgiven and silence is not', async ({
  create,
}) => {
  const db = await create({ instances: 1 });
  await db.ready();
  expect(await db.exec('db-1', ['python3', '-c', ASK, '0'])).toBe('True 2\nTrue 2');
  expect(await db.exec('db-1', ['python3', '-c', ASK, '1'])).toBe('False 1\nFalse 1');
});
