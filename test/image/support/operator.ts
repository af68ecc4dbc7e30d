import { nextCA, nextTLS } from '../../../src/actors/common/certificates/renewal.ts';
import { Backup } from '../../../src/actors/postgres/backups/backup.ts';
import { DeleteBackups } from '../../../src/actors/postgres/backups/delete-backups.ts';
import { EnsureRemotes } from '../../../src/actors/postgres/backups/ensure-remotes.ts';
import { SetGate } from '../../../src/actors/postgres/patroni/set-gate.ts';
import { Drill } from '../../../src/actors/postgres/restoring/drill.ts';
import { Restore } from '../../../src/actors/postgres/restoring/restore.ts';
import { annotations } from '../../../src/api/common/names.ts';
import { claimsOf } from '../../../src/api/common/repository.ts';
import { CONTRACT_VERSION } from '../../../src/api/postgres/contract/index.ts';
import { names } from '../../../src/api/postgres/names.ts';
import { operationRestore } from '../../../src/api/postgres/restore-spec.ts';
import { textsOf } from '../../../src/builders/common/certificates/tls-secrets.ts';
import { secret } from '../../../src/builders/common/child.ts';
import { certified, TLS_KEYS } from '../../../src/builders/postgres/certificates.ts';
import { initdbOptions, userSettings } from '../../../src/builders/postgres/configuration/parameters.ts';
import { patroniDynamicConfig } from '../../../src/builders/postgres/configuration/patroni-dynamic.ts';
import { postgresqlConf } from '../../../src/builders/postgres/configuration/postgresql-conf.ts';
import { etcdContainer } from '../../../src/builders/postgres/hosts/containers.ts';
import { hostFiles } from '../../../src/builders/postgres/hosts/files.ts';
import { podTemplate } from '../../../src/builders/postgres/pods/pod-template.ts';
import { amountOf } from '../../../src/lib/quantity.ts';
import { settingsRefusalOf } from '../../../src/postgres/settings-trial.ts';
import { clusterOf, world } from '../../support/world.ts';

// What the real builders and actors would give the image, for a cluster of { name, namespace, uid, spec, status, secrets }.

const ADDRESS = '127.0.0.1';
const TASKS = { Backup, Restore, Drill, DeleteBackups };

const clusterFrom = ({ spec, ...identity }) => clusterOf(spec, identity);

/** An actor's tools, in which the user's Secrets are all that exists. */
export function toolsFor(given, { run, ...kube }) {
  const cluster = clusterFrom(given);
  const get = async ({ name }) => given.secrets?.[name] && secret(cluster, name, given.secrets[name]);
  return { observation: { ...world({}), ...given.observed, cluster }, kube: { get, ...kube }, run };
}

export async function certificates(given) {
  const [cluster, now] = [certified(clusterFrom(given)), Date.now()];
  return textsOf(await nextTLS(cluster, { ca: await nextCA(cluster, undefined, now) }, now), TLS_KEYS);
}

export function environment(given, instance) {
  const fields = { 'metadata.name': names.pod(instance), 'status.podIP': ADDRESS };
  const [{ env }] = podTemplate(clusterFrom(given), instance, instance).spec.containers;
  return Object.fromEntries(
    env.map(({ name, value, valueFrom }) => [name, value ?? fields[valueFrom.fieldRef.fieldPath]]),
  );
}

/** Patroni's shared configuration, and the files that Patroni would make of it. */
export function settings(given, instances = []) {
  const cluster = clusterFrom(given);
  const topology = { instances, diskBytes: amountOf(cluster.spec.storage.size), standbys: 1, strict: false };
  const patroni = patroniDynamicConfig(cluster, userSettings(cluster.spec), topology);
  const { parameters, pg_hba, pg_ident } = patroni.postgresql;
  const files = {
    'postgresql.conf': postgresqlConf(parameters),
    'pg_hba.conf': `${pg_hba.join('\n')}\n`,
    'pg_ident.conf': `${pg_ident.join('\n')}\n`,
  };
  return { patroni, files, initdb: initdbOptions(cluster.spec) };
}

/** The files of the Secret that pods mount at /etc/howdah/remotes. */
export async function remotes(given) {
  let written;
  await EnsureRemotes.run(
    {},
    toolsFor(given, { apply: async (manifest) => (written = manifest), patchStatus: async () => undefined }),
  );
  return textsOf(written, Object.keys(written.data));
}

/** The standard input of `howdah-task start`, for a command that starts a task. */
export async function request(given, command) {
  let sent;
  const run = async (_, line, stdin) => {
    const [program, verb, script] = line.slice(-3);
    if (script?.includes('HOWDAH_CONTRACT_VERSION')) return String(CONTRACT_VERSION);
    // The other is awaitCredentials, which asks whether the pod has the latest remotes.json.
    if (program !== 'howdah-task') return 'same';
    if (verb === 'start') sent = JSON.parse(stdin);
    return JSON.stringify({ phase: sent ? 'running' : 'absent' });
  };
  const tools = toolsFor(given, { run });
  // Its pod names every claim, whether or not the container has it.
  const volumes = claimsOf(tools.observation.cluster.spec.backup.repositories).map((claimName) => ({
    persistentVolumeClaim: { claimName },
  }));
  if (volumes.length > 0)
    tools.observation.children = [{ kind: 'Pod', metadata: { name: 'db-1-0' }, spec: { volumes } }];
  const outcome = await TASKS[command.type].run({ instance: 'db-1', task: 'task', ...command }, tools);
  if (!sent) throw new Error(`no task was started: ${JSON.stringify(outcome)}`);
  return sent;
}

/** With the defaults that the API server would add. */
export const restoreSpec = (_, { ifEmpty, ...given }) => ({ ...operationRestore.parse(given), ifEmpty });

/** The environment of an etcd with one member, and the host.json that leads to it. */
export function etcd(given) {
  const { observation } = toolsFor(given, {});
  const { cluster } = observation;
  const { options, firstOptions } = etcdContainer(cluster, ADDRESS, { image: '', trust: 'trust', isFresh: true });
  const variables = [...options, ...firstOptions].flatMap((option) => [...option.matchAll(/^--env=(\w+)=(.*)/g)]);
  const hosts = { reports: [], etcd: { members: [{ address: ADDRESS }] } };
  return {
    environment: Object.fromEntries(variables.map(([, name, value]) => [name, value])),
    hostFile: JSON.parse(hostFiles(cluster, { ...observation, hosts }, { address: ADDRESS })['host/host.json']),
  };
}

export const spec = (given) => clusterFrom(given).spec;

/** The standard input of `howdah-check-settings`. */
export async function settingsToCheck(given) {
  let sent;
  const run = async (_instance, _command, stdin) => {
    sent = JSON.parse(stdin);
    return '';
  };
  const refusal = await settingsRefusalOf(run, spec(given), 'db-1');
  if (refusal) throw new Error(refusal);
  return sent;
}

/** The annotation howdah.dev/gate. */
export async function gate(_given, wanted) {
  let sent;
  const patch = async (_, { metadata }) => (sent = JSON.parse(metadata.annotations[annotations.gate]));
  await SetGate.run({ gate: wanted }, { observation: world({}), kube: { patch } });
  return sent;
}
