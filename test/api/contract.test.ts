import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as operator from '../image/support/operator.ts';
import { EnsureMonitoring } from '../../src/actors/postgres/monitoring/ensure-monitoring.ts';
import { Failover } from '../../src/actors/postgres/patroni/failover.ts';
import { ReloadSettings } from '../../src/actors/postgres/patroni/reload-settings.ts';
import { Restore } from '../../src/actors/postgres/restoring/restore.ts';
import { commands, CONTRACT_VERSION, messages } from '../../src/api/postgres/contract/index.ts';
import { repositoryKey } from '../../src/builders/postgres/backups/repository-status.ts';
import { monitoringConfig } from '../../src/builders/postgres/monitoring.ts';
import { poolerDeployment } from '../../src/builders/postgres/pods/pooler.ts';
import { observeStore } from '../../src/observe/postgres/store.ts';
import { storedBackupOf } from '../../src/observe/postgres/task.ts';
import { runProbe } from '../../src/postgres/probe.ts';
import { runScript } from '../../src/runtimes/hosts/scripts.ts';
import { clusterOf, decide, live, NOW, world } from '../support/world.ts';

// The image's side is checked by test/image.

expect.extend({
  /** Parsing drops a field that the contract lacks, so the two would differ. */
  toFit(actual, name) {
    const { data: expected, error } = messages[name].safeParse(actual);
    const pass = this.equals(actual, expected);
    return { pass, actual, expected, message: () => `this is no ${name}: ${error?.message ?? 'it has more fields'}` };
  },
});

const howdahVariables = (all) => Object.fromEntries(Object.entries(all).filter(([name]) => name.startsWith('HOWDAH_')));

const s3 = { endpoint: 'https://s3', bucket: 'b', credentialsSecret: 's3', caSecret: 'ca' };
const repository = { name: 'main', s3, encryptionSecret: 'key', retention: { days: 7 } };
const primary = { host: 'far', credentialsSecret: 'login', caSecret: 'ca' };
const schedules = [{ name: 'dumps', cron: '@daily', type: 'logical', keep: 3 }];
const backup = { repositories: [repository], schedules };
const secrets = {
  s3: { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret', AWS_SESSION_TOKEN: 'token' },
  ca: { 'ca.crt': 'pem' },
  key: { passphrase: 'passphrase' },
  login: { host: 'old', username: 'user', password: 'password' },
  certificate: { 'replication.crt': 'pem', 'replication.key': 'pem' },
  uri: { uri: 'postgresql://old' },
};
const members = [{ name: 'a', address: '10.0.0.1' }];
const virtualIPs = { rw: { address: '10.0.0.9/24', interface: 'eth0' }, ro: { address: '10.0.0.8/24' } };
const onHosts = { spec: { hosts: { members, virtualIPs } }, status: { hosts: members } };

test('the image states the version of the contract', () => {
  expect(readFileSync('images/postgres/Dockerfile', 'utf8')).toContain(`HOWDAH_CONTRACT_VERSION=${CONTRACT_VERSION} `);
});

test('a field that the contract lacks does not fit', () => {
  expect({ open: true, undeclared: 1 }).not.toFit('gate');
  expect({ open: 'yes' }).not.toFit('gate');
});

test.each([
  ['a pod', {}, 'db-1'],
  ['a read replica', { spec: { readReplicas: [{ name: 'late', applyDelay: '1h' }] } }, 'db-late-r1'],
  ['a host', onHosts, 'db-a'],
])('the environment of %s fits', (_, given, instance) => {
  const variables = howdahVariables(operator.environment(given, instance));
  expect(variables).toFit('instanceEnvironment');
  expect(JSON.parse(variables.HOWDAH_PATRONI)).toFit('patroniConfig');
});

test("what a host adds to a container's environment fits", () => {
  const script = runScript(clusterOf(onHosts.spec), { name: 'db-a-0', image: 'image', options: [], command: [] });
  const added = Object.fromEntries([...script.matchAll(/--env=(\w+)=([-\w]+)/g)].map((match) => match.slice(1)));
  expect(added).not.toEqual({});
  expect({ ...howdahVariables(operator.environment(onHosts, 'db-a')), ...added }).toFit('instanceEnvironment');
});

test("a pooler's environment fits", () => {
  const cluster = clusterOf({ poolers: [{ name: 'pool' }] });
  const [{ env }] = poolerDeployment(cluster, cluster.spec.poolers[0]).spec.template.spec.containers;
  const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
  expect(variables).toFit('poolerEnvironment');
  expect(JSON.parse(variables.HOWDAH_POOLER)).toFit('poolerConfig');
});

test("etcd's environment and host.json fit", () => {
  const { environment, hostFile } = operator.etcd(onHosts);
  expect(howdahVariables(environment)).toFit('etcdEnvironment');
  expect(hostFile).toFit('hostFile');
});

test('the gate that the rules set fits', async () => {
  const empty = { report: { holds: 'nothing' } };
  const [{ command }] = decide('repairing', world({ gate: {}, instances: { 'db-1': empty, 'db-2': empty } }));
  const sent = await operator.gate({}, command.gate);
  expect(sent).toHaveProperty('initdb');
  expect(sent).toFit('gate');
  expect(await operator.gate({}, { open: true })).toFit('gate');
});

test.each([
  ['no repository', { spec: {} }],
  ['all that it can hold', { spec: { backup, standby: { enabled: true, repository, primary } }, secrets }],
  [
    'a certificate',
    { spec: { standby: { enabled: true, primary: { ...primary, credentialsSecret: 'certificate' } } }, secrets },
  ],
  ['Secrets that are missing', { spec: { backup, standby: { enabled: true, repository, primary } } }],
])('remotes.json fits with %s', async (_, given) => {
  expect(JSON.parse((await operator.remotes(given))['remotes.json'])).toFit('remotes');
});

const given = { spec: { backup }, secrets };
const restoreOf = (more) => ({ restore: operator.restoreSpec({}, more) });
const standbyOf = (more) => ({ standby: operator.spec({ spec: { standby: { enabled: true, ...more } } }).standby });

test.each([
  restoreOf({}),
  restoreOf({ repository, ifEmpty: 'initialize', target: { time: '2030-01-01 10:00+01', exclusive: true } }),
  restoreOf({ backup: 'oldest', target: { xid: 7, timeline: '3' } }),
  restoreOf({ target: { xid: '7', timeline: 'current' } }),
  restoreOf({ target: { lsn: '0/1' } }),
  restoreOf({ target: { name: 'point' } }),
  restoreOf({ target: { endOfBackup: true } }),
  { import: { repository, databases: ['app'] } },
  { import: { connectionSecret: 'login', databases: ['app'] } },
  { import: { connectionSecret: 'uri' } },
  standbyOf({ repository }),
  standbyOf({ primary }),
  { copied: 'old:/srv/data' },
])('the request to fill a volume fits: %j', async (origin) => {
  expect(await operator.request(given, { type: 'Restore', origin })).toFit('fillRequest');
});

test('the timeline that the cluster served fits, and is not guessed from a status that a failover has outdated', async () => {
  const status = { systemID: '7', repositories: [{ name: 'main', key: 'key', strayTimelines: [3] }] };
  const requestAfter = (history) => {
    const config = { kind: 'ConfigMap', metadata: { name: 'db.patroni-config', annotations: { history } } };
    const observed = { store: observeStore('db', [config]) };
    return operator.request({ ...given, status, observed }, { type: 'Restore', origin: restoreOf({}) });
  };
  const sent = await requestAfter('[[1,100,"no recovery target specified"]]');
  expect(sent.served).toEqual({ timeline: 2, systemID: '7' });
  expect(sent).toFit('fillRequest');
  expect((await requestAfter('[[1,100,""],[2,200,""]]')).served).toBeUndefined();
  expect((await requestAfter(undefined)).served).toBeUndefined();
});

test('the requests of a drill and of a purge fit', async () => {
  const drill = { type: 'Drill', ...restoreOf({ target: { name: 'point' } }), query: 'SELECT', database: 'app' };
  expect(await operator.request(given, drill)).toFit('drillRequest');
  expect(await operator.request(given, { type: 'DeleteBackups' })).toFit('purgeRequest');
});

const established = { firstReadyAt: '2030-01-01T00:00:00Z', dataID: '7', systemID: '7' };

test('the request for the backup that the rules ask for fits', async () => {
  const running = live({
    kind: 'PostgresBackup',
    metadata: { name: 'one', labels: { 'howdah.dev/schedule': 'dumps' } },
    spec: { cluster: 'db', type: 'logical' },
    status: { phase: 'Running', clusterUID: 'uid', instance: 'db-1', attempt: 1, startedAt: '2030-06-05T12:00:00Z' },
  });
  const instances = { 'db-1': { primary: true } };
  const repositories = [{ name: 'main', key: repositoryKey(clusterOf({ backup }).spec.backup.repositories[0]) }];
  const observation = world({
    spec: { backup },
    instances,
    status: { ...established, repositories },
    extra: [running],
  });
  // A backup waits until remotes.json has been written.
  const { poll } = decide('archiving', observation)[0].command;
  const decisions = decide('queueingBackups', {
    ...observation,
    pollResults: new Map([[poll.key, { ...poll, at: NOW }]]),
  });
  const { command } = decisions.find((decision) => decision.command?.type === 'Backup');
  expect(await operator.request(given, command)).toFit('backupRequest');
});

/** Runs an actor, and gives the image's commands that it ran, once each is known to fit. */
async function commandsOf(act, observation) {
  const answers = { taskState: { phase: 'absent' }, patroniAnswer: { ok: true, text: '' }, failingQueries: [] };
  const ran = [];
  const run = async (_, command, stdin) => {
    if (!command[0].startsWith('howdah-')) return '000000010000000000000003';
    const line = command.join(' ');
    const [, { input = [], output }] = Object.entries(commands).find(([pattern]) =>
      new RegExp(`^${pattern}$`).test(line),
    );
    const name = input.find((each) => messages[each].safeParse(JSON.parse(stdin)).success);
    for (const text of stdin ? [stdin] : []) expect(JSON.parse(text)).toFit(name ?? input[0]);
    ran.push(line);
    return JSON.stringify(answers[output] ?? { diskBytes: 0, usedBytes: 0, walBytes: 0, busy: false });
  };
  const tools = operator.toolsFor(given, { run, patchStatus: () => undefined, serves: () => false });
  await act({ ...tools, ...(observation && { observation }) });
  return ran;
}

test('what a restore in place is told fits', async () => {
  const inPlace = { primary: 'db-1', stopped: { timeline: 2, lsn: 7, wasServing: true } };
  const command = { instance: 'db-1', task: 'op', origin: restoreOf({}), inPlace };
  expect(await commandsOf((tools) => Restore.run(command, tools))).toEqual([
    'howdah-task proceed op',
    'howdah-task start op',
  ]);
});

test("the probe's and Patroni's commands fit", async () => {
  expect(await commandsOf(({ run }) => runProbe(run, 'db-1', true))).toEqual(['howdah-probe --volume']);
  expect(await commandsOf((tools) => ReloadSettings.run({ instance: 'db-1' }, tools))).toEqual([
    'howdah-patroni reload',
  ]);
  expect(await commandsOf((tools) => Failover.run({ to: 'db-1' }, tools))).toEqual(['howdah-patroni failover']);
});

test("the settings to check and the user's queries fit", async () => {
  expect(await operator.settingsToCheck({})).toFit('settingsToCheck');
  const observation = world({ spec: { monitoring: { queries: [{ name: 'rows', query: 'SELECT 1 AS n' }] } } });
  const { cluster } = observation;
  expect(JSON.parse(monitoringConfig(cluster, cluster.spec.monitoring).data['queries.json'])).toFit('metricQueries');
  const ran = await commandsOf((tools) => EnsureMonitoring.run({ leader: 'db-1' }, tools), observation);
  expect(ran).toEqual(['howdah-metrics --try']);
});

test('status shows only its own fields of a backup', () => {
  const shown = { id: 'id', type: 'full', sizeBytes: 2, storedBytes: 1 };
  const found = { ...shown, started: 0, finished: 60, uid: 'uid', dataID: '7', archive: '17-1', corrupt: false };
  expect(storedBackupOf(found)).toStrictEqual({
    ...shown,
    startedAt: '1970-01-01T00:00:00Z',
    finishedAt: '1970-01-01T00:01:00Z',
  });
});
