import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { FINALIZER } from '../../../src/api/common/names.ts';
import { settingsSchema } from '../../../src/api/operator/settings.ts';
import { names } from '../../../src/api/postgres/names.ts';
import { secret } from '../../../src/builders/common/child.ts';
import { hostFiles } from '../../../src/builders/postgres/hosts/files.ts';
import { scratchPod } from '../../../src/builders/postgres/pods/scratch-pod.ts';
import { statusParts } from '../../../src/machines/postgres/status/parts.ts';
import { worstProblem } from '../../../src/machines/common/status/step-text.ts';
import { scratchFailure } from '../../../src/machines/postgres/tasks/scratch.ts';
import { observe } from '../../../src/observe/postgres/observe.ts';
import { objectsOn } from '../../../src/runtimes/hosts/objects.ts';
import { storeAnnotations } from '../../../src/runtimes/hosts/store.ts';
import { clusterOf, decide, live, NOW, world as worldOf } from '../../support/world.ts';

const addressOf = (name) => `192.0.2.${'abcd'.indexOf(name) + 1}`;
const member = (name, more) => ({ name, address: addressOf(name), ...more });
const entry = (name, more) => ({
  ...member(name),
  sshPort: 22,
  credentialsSecret: 's',
  role: 'instance',
  diskBytes: 1e10,
  ...more,
});
const EMPTY = {
  skewMs: 0,
  diskBytes: 1e10,
  freeBytes: 1e10,
  listening: [],
  addresses: [],
  entries: [],
  containers: [],
  records: [],
  volumes: [],
  files: {},
};
const OURS = { ...EMPTY, owner: { namespace: 'shop', name: 'db', uid: 'uid' } };
const etcdContainer = { id: 'id', name: 'etcd', state: 'running', clusterUID: 'uid', createdAt: 0, startedAt: 0 };
const VOTER = { ...OURS, hasEtcdData: true, containers: [etcdContainer] };

/** A host with no survey is unreachable. `voters` is etcd's member list, if it has a quorum. */
function hosted({ members, admittedHosts, containers, voters, since = 0, status, objects = [] }) {
  const spec = { hosts: { credentialsSecret: 's', members } };
  const etcd = voters && {
    keys: {},
    members: voters.map((name) => ({ id: name, address: addressOf(name), started: true })),
  };
  const addresses = new Set([...members, ...(admittedHosts ?? [])].map(({ address }) => address));
  const reports = [...addresses].map((address) => {
    const facts = Object.entries(containers).find(([name]) => addressOf(name) === address)?.[1];
    return {
      address,
      since,
      facts: facts && { ...facts },
      problem: facts ? undefined : { cause: 'Unreachable', message: `${address} is silent` },
    };
  });
  const refresh = () =>
    observe({
      resource: live({
        kind: 'PostgresCluster',
        metadata: { name: 'db', namespace: 'shop', uid: 'uid', finalizers: [FINALIZER] },
        spec,
        status: { image: 'postgres:17', hosts: admittedHosts, ...status },
      }),
      objects: [live(secret(clusterOf(), 'db.tls', { 'member.crt': 'text' })), ...objects],
      runtime: { report: (_, objects) => ({ objects, hosts: { reports, etcd, etcdLostAt: etcd ? undefined : 0 } }) },
      probes: new Map(),
      platform: {},
      settings: settingsSchema.parse({}),
      now: NOW,
    });
  for (const host of admittedHosts ?? []) {
    const { facts } = reports.find(({ address }) => address === host.address);
    const files = Object.entries(hostFiles(refresh().cluster, refresh(), host));
    if (facts)
      facts.files = Object.fromEntries(
        files.map(([path, text]) => [path, createHash('sha256').update(text).digest('hex')]),
      );
  }
  return refresh();
}

const reasons = (world, rule) =>
  decide('hosting', hosted(world))
    .filter((decision) => decision.rule === rule && !/^(Listing|Replacing)/.test(decision.reason))
    .map(({ reason }) => reason);

const ABC = ['a', 'b', 'c'];

test('every problem of every new host is told at once, and nothing is done', () => {
  const containers = {
    a: {
      ...EMPTY,
      dockerProblem: 'not found',
      listening: [22, 5432, 2380],
      freeBytes: 1e6,
      skewMs: -9000,
      entries: ['base'],
    },
    b: { ...EMPTY, owner: { namespace: 'shop', name: 'db', uid: 'earlier' }, containers: [{ state: 'running' }] },
    c: EMPTY,
  };
  const decisions = decide(
    'hosting',
    hosted({ members: ['a', 'b', 'c', 'd'].map((name) => member(name)), containers }),
  );
  expect(decisions.filter(({ command }) => command)).toEqual([]);
  expect(decisions[0].reason).toMatch(
    /\.1, Docker does not work.*ports 5432, 2380; the disk has less.*clock.*behind; \S+ is not empty.*\.2, .*still run.*\.4 is silent/,
  );
});

test.each([
  ['no Docker', { ...VOTER, dockerProblem: 'not found' }],
  ['a full disk', { ...VOTER, freeBytes: 0 }],
  ['no answer', undefined],
])('a member with %s stalls the cluster only once that has lasted', (_, facts) => {
  const world = { members: [member('a')], admittedHosts: [entry('a')], containers: { a: facts }, voters: ['a'] };
  const problemAfter = (minutes) =>
    decide('hosting', hosted({ ...world, since: NOW - minutes * 60_000 })).find(
      ({ rule }) => rule === 'reportHostProblems',
    ).problem;
  expect([problemAfter(4).stalled, problemAfter(6).stalled]).toEqual([false, true]);
});

test("a dead primary's host does not hide that a Failover is needed", () => {
  const finding = (cause, reason) => ({ reason, problem: { cause, stalled: false } });
  const decisions = { hosts: finding('HostProblem', 'It is silent'), lifecycle: finding('NoSafeStandby', 'Fail over') };
  expect(worstProblem(statusParts, { state: 'Running', decisions, backoffs: {} }).reason).toBe(
    'Fail over. It is silent',
  );
});

test('no member leaves before the one that replaces it has passed its check', () => {
  const world = { members: [member('b')], admittedHosts: [entry('a')], containers: { a: VOTER }, voters: ['a'] };
  expect(reasons(world, 'admitHosts')).toEqual([]);
  const [{ command }] = decide('hosting', hosted({ ...world, containers: { a: VOTER, b: EMPTY } }));
  expect(command.changes.hosts).toEqual([entry('a', { leaving: true }), entry('b')]);
});

test.each([
  ['founds it on one host', ABC, { a: OURS, b: OURS, c: OURS }, undefined, [/Starting the container etcd on \S+1/]],
  ['founds none while a host is silent', ABC, { a: OURS, b: OURS }, undefined, []],
  ['adds one at a time', ABC, { a: VOTER, b: OURS, c: OURS }, ['a'], [/Adding \S+2/]],
  ['keeps a silent voter', ABC, { a: VOTER, b: VOTER }, ABC, []],
  ['takes out one that lost its data', ABC, { a: VOTER, b: VOTER, c: OURS }, ABC, [/Taking \S+3 out.*lost its data/]],
  ['adds before it removes', ['a', 'b', 'd'], { a: VOTER, b: VOTER, c: VOTER, d: OURS }, ABC, [/Adding \S+4/]],
  ['removes a dead one first', ['a', 'b', 'd'], { a: VOTER, b: VOTER, d: OURS }, ABC, [/Taking \S+3/, /Adding \S+4/]],
  ['does not revive while the others may be back', ABC, { a: VOTER }, undefined, []],
  ['revives once they are let go of', ['a'], { a: VOTER }, undefined, [/Making \S+1 the whole of etcd/]],
])('etcd: it %s', (_, wanted, containers, voters, expected) => {
  const admittedHosts = [...new Set([...ABC, ...wanted])].map((name) =>
    entry(name, { leaving: !wanted.includes(name) }),
  );
  const found = reasons({ members: wanted.map((name) => member(name)), admittedHosts, containers, voters }, 'keepEtcd');
  expect(found).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('etcd goes by the hosts that were admitted, and not by an edit that was not', () => {
  const [a, b, c, typo] = ['a', 'b', 'c', 'd'].map((name) => member(name));
  const two = { admittedHosts: [entry('a'), entry('b')], containers: { a: VOTER, b: OURS }, voters: ['a'] };
  expect(reasons({ ...two, members: [a, b, { ...c, role: 'witness' }] }, 'keepEtcd')).toEqual([]);
  const three = {
    admittedHosts: ABC.map((name) => entry(name)),
    containers: { a: VOTER, b: VOTER, c: VOTER },
    voters: ABC,
  };
  expect(reasons({ ...three, members: [a, typo] }, 'keepEtcd')).toEqual([]);
});

test('a silent host that leaves is forgotten only once another instance leads', () => {
  const world = {
    members: [member('b')],
    admittedHosts: [entry('a', { leaving: true }), entry('b')],
    containers: { b: VOTER },
    voters: ['b'],
    status: { systemID: '7' },
  };
  const whenB = (state, role, lock) => {
    const etcd = { keys: { 'members/db-b-0': JSON.stringify({ state, role }), ...lock } };
    const objects = objectsOn({ cluster: hosted(world).cluster, host: entry('b'), silence: 'busy', etcd, now: NOW });
    const metadata = { name: names.store('db', 'leader'), annotations: storeAnnotations('leader', etcd, NOW) };
    return reasons({ ...world, objects: [...objects, live({ kind: 'ConfigMap', metadata })] }, 'dismissHosts');
  };
  for (const state of ['creating replica', 'running'])
    expect(whenB(state, 'replica')).toEqual([expect.stringMatching(/\.1 does not answer, and stays a member/)]);
  expect(whenB('running', 'primary', { leader: 'db-b-0' })).toEqual(['Forgetting 192.0.2.1']);
});

test.each([
  ['Pod db.restore-0', 4, false, false],
  ['Pod db.restore-0', 16, false, true],
  ['PersistentVolumeClaim db-1.2', 1, true, true],
  ['StatefulSet db-2', 16, true, false],
])('a restore, when %s has failed %i times (refused: %s), is given up: %s', (subject, attempts, stalled, isGivenUp) => {
  const backoffs = { [`lifecycle EnsureResource ${subject}`]: { attempts, problem: { stalled }, reason: 'no' } };
  expect(!!scratchFailure({ observation: worldOf({}), backoffs }, 'lifecycle', 'restore')).toBe(isGivenUp);
});

test('a host that was never seen has a volume that may hold data', () => {
  const { cluster } = hosted({ members: [member('a')], admittedHosts: [entry('a')], containers: {} });
  const objects = objectsOn({ cluster, host: entry('a'), silence: 'silent', now: NOW });
  expect(objects.map(({ kind, status }) => [kind, status.phase])).toEqual([
    ['PersistentVolumeClaim', 'Bound'],
    ['StatefulSet', undefined],
    ['Pod', 'Running'],
  ]);
  expect(objects[2].status.conditions).toEqual([{ type: 'Ready', status: 'False' }]);
});

test("a restore's volume that has lost its record is not taken for the instance's", () => {
  const { cluster } = hosted({ members: [member('a')], admittedHosts: [entry('a')], containers: {} });
  const labelsAt = (stage) => {
    const status = { ...cluster.status, restore: { operation: 'op', instance: 'db-a', generation: 2, stage } };
    const facts = { ...OURS, volumes: ['db-a.2'] };
    return objectsOn({ cluster: { ...cluster, status }, host: entry('a'), facts, now: NOW })[0].metadata.labels;
  };
  for (const stage of ['filling', 'ending']) expect(labelsAt(stage)).toHaveProperty(['howdah.dev/scratch'], 'restore');
  expect(labelsAt('starting')).toHaveProperty(['howdah.dev/volume-of'], 'db-a');
});

test.each([
  [1, undefined],
  [6, expect.stringMatching(/has not run for 5 minutes/)],
])('the host of a long restore has been silent for %i minutes', (minutes, failure) => {
  const status = {
    conditions: [
      { type: 'Ready', status: 'False', lastTransitionTime: new Date(NOW - minutes * 60_000).toISOString() },
    ],
    containerStatuses: [{ name: 'postgres', state: { waiting: { reason: 'OutOfReach' } } }],
  };
  const pod = live(scratchPod(clusterOf(), { purpose: 'restore', of: 'op' }), { status });
  const observation = worldOf({ extra: [pod] });
  expect(scratchFailure({ observation, backoffs: {} }, 'lifecycle', 'restore')).toEqual(failure);
  expect(observation.scratchPods[0].problem.since).toBe(NOW - minutes * 60_000);
});
