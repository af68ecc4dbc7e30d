import { expect, test } from 'vitest';
import { annotations, labels } from '../../../src/api/common/names.ts';
import { settingsSchema } from '../../../src/api/operator/settings.ts';
import { startNewest } from '../../../src/machines/redis/repairing/first-master.ts';
import { observeRedis } from '../../../src/observe/redis/observe.ts';

const NOW = Date.UTC(2030, 0);
const waiting = (epoch, offset, wasMaster = false) => ({
  state: 'waiting',
  position: epoch && { epoch, offset, wasMaster },
});
const adrift = (epoch, offset, isPromotable) => ({
  ...waiting(epoch, offset),
  state: 'running',
  role: 'replica',
  isPromotable,
});

function podOf(name, member) {
  const marks = {
    [annotations.member]: JSON.stringify({ incarnation: name, ...member }),
    [annotations.gate]: member.gate,
  };
  return {
    kind: 'Pod',
    metadata: { name: `${name}-0`, labels: { [labels.instance]: name }, annotations: marks },
    spec: { volumes: [{ name: 'data', persistentVolumeClaim: { claimName: name } }] },
    status: { containerStatuses: [{ name: 'redis', state: { running: {} }, restartCount: 0 }] },
  };
}

/** What is decided for servers on volumes that say these things. One that says nothing has no pod. */
function decisionFor(members) {
  const objects = members.flatMap((member, index) => {
    const name = `cache-redis-${index + 1}`;
    const claim = {
      kind: 'PersistentVolumeClaim',
      metadata: { name },
      spec: { volumeName: name, storageClassName: 'local' },
    };
    return member ? [claim, podOf(name, member)] : [claim];
  });
  const resource = {
    metadata: { name: 'cache', uid: 'uid' },
    spec: { instances: members.length, storage: { size: '1Gi' } },
    status: { dataID: 'data' },
  };
  const platform = { storageClasses: new Map([['local', {}]]) };
  const observation = observeRedis({ resource, objects, platform, settings: settingsSchema.parse({}), now: NOW });
  return startNewest({ ...observation, group: { isAccepted: true } });
}

test.each([
  ['the later epoch', [waiting(1, 900, true), waiting(2, 100)], 2],
  ['the last master, though a replica noted its position later', [waiting(1, 100, true), waiting(1, 120)], 1],
  ['a replica that still runs, and has come as far', [waiting(1, 100, true), adrift(1, 100, false)], 2],
  ['any data over none', [waiting(), waiting(1, 0)], 2],
])('after a full stop, the master is %s', (_, members, ordinal) => {
  const { command } = decisionFor(members);
  const gate = JSON.parse(command.annotations[annotations.gate]);
  expect([command.subject, gate.epoch]).toEqual([`cache-redis-${ordinal}`, members[ordinal - 1].position.epoch + 1]);
});

test.each([
  [[waiting(1, 1), undefined], /cache-redis-2 may have the newest keys.*deleting the claim cache-redis-2/],
  [[waiting(1, 1), { state: 'loading', role: 'master' }], /cache-redis-2 to load its data/],
  [[waiting(1, 9, true), adrift(1, 1, true)], /Waiting for the Sentinels/],
  [
    [waiting(2, 1), { ...waiting(1, 1), gate: '{"incarnation": "cache-redis-2", "epoch": 3}' }],
    /cache-redis-2 to start as/,
  ],
  [[waiting(), waiting()], /Every volume is empty, though this group had data/],
])('no master is named while that is not safe: %#', (members, reason) => {
  const decision = decisionFor(members);
  expect([decision.command, decision.reason]).toEqual([undefined, expect.stringMatching(reason)]);
});

test('a replica is named once Sentinel would no longer promote it', () => {
  expect(decisionFor([waiting(), adrift(1, 1, false)]).command.subject).toBe('cache-redis-2');
});
