import type { Cluster } from '../../../api/postgres/cluster.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import type { VersionedImage } from '../../../api/postgres/major-version.ts';
import { names } from '../../../api/postgres/names.ts';
import { onVersion } from '../../../api/postgres/versions.ts';
import { jobsOf } from '../../../builders/postgres/backups/jobs.ts';
import {
  clusterParameters,
  memoryDefaults,
  userSettings,
} from '../../../builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../../../builders/postgres/configuration/postgresql-conf.ts';
import { podIntent } from '../../../builders/postgres/pods/pod-intent.ts';
import { amountOf } from '../../../lib/quantity.ts';
import type { TaskAddress } from '../../../observe/postgres/task.ts';
import { isFirstImage } from '../../../postgres/first-image.ts';
import { settingsRefusalOf } from '../../../postgres/settings-trial.ts';
import { measureDatabases, UPGRADE_COPY, versionOfImage } from '../../../postgres/upgrade.ts';
import { type Command, Refusal } from '../../common/actor.ts';
import type { Actor, Outcome, Tools } from '../actor.ts';
import { runTask } from '../backups/run-task.ts';

export type UpgradeCopy = Command<
  'UpgradeCopy',
  TaskAddress & {
    to: VersionedImage;
    /** Without it, a task that the container does not know is not started. */
    primary?: string;
    order?: { round?: number; lastRecord?: string };
    rehearsal?: { query?: string; database?: string };
  }
>;

/** Those whose version the spec gives, by database. */
export const pinnedExtensions = ({ spec }: Cluster): Record<string, string[]> =>
  Object.fromEntries(
    spec.databases.map(({ name, extensions }) => [name, extensions.flatMap((each) => (each.version ? each.name : []))]),
  );

/** These lead to whichever instance is the primary. */
function primaryAddresses({ name, namespace, spec, status }: Cluster): string[] {
  if (!spec.hosts) return [`${names.service(name, 'rw')}.${namespace}.svc`];
  return (status.hosts ?? []).flatMap(({ role, address }) => (role === 'instance' ? address : []));
}

async function checkImageAndSettings({ instance, to }: UpgradeCopy, { observation, run }: Tools): Promise<void> {
  const found = await versionOfImage(run, instance);
  if (found !== to.version)
    throw new Refusal('WrongVersion', `The image ${to.image} has PostgreSQL ${found}, but version is ${to.version}`);
  if (await isFirstImage(run, instance))
    throw new Refusal('WrongVersion', `The image ${to.image} is too old to upgrade to. Build it from this release`);
  const refusal = await settingsRefusalOf(run, onVersion(observation.cluster, to).spec, instance);
  if (refusal) throw new Refusal('SettingsRejected', `On version ${to.version}, ${refusal}`);
}

async function requestOf(command: UpgradeCopy, primary: string, tools: Tools): Promise<object> {
  const { to, order, rehearsal } = command;
  const { cluster, store } = tools.observation;
  const { spec } = cluster;
  await checkImageAndSettings(command, tools);
  const [diskBytes, wanted] = [amountOf(spec.storage.size), userSettings(spec, store.accepted)];
  const old = clusterParameters(spec, store.accepted ?? wanted, diskBytes);
  const { resources } = podIntent(cluster, groupOf(cluster, primary));
  return {
    kind: 'upgrade',
    from: spec.version,
    conf: postgresqlConf(clusterParameters(onVersion(cluster, to).spec, wanted, diskBytes)),
    oldConf: postgresqlConf({ ...memoryDefaults(resources), ...old }),
    prepared: Number(old.max_prepared_transactions ?? 0),
    jobs: jobsOf(cluster),
    primary: {
      hosts: primaryAddresses(cluster),
      port: spec.port,
      applicationName: rehearsal ? 'howdah-rehearsal' : UPGRADE_COPY,
    },
    dataBytes: await measureDatabases(tools.run, primary),
    slots: spec.replication.slots,
    pinned: pinnedExtensions(cluster),
    round: order?.round ?? 0,
    isRehearsal: !!rehearsal,
    ...rehearsal,
  };
}

/** Runs the task that copies the data, checks it, and upgrades it once the primary has stopped. */
export const UpgradeCopy: Actor<UpgradeCopy> = {
  type: 'UpgradeCopy',
  run: (command, tools) => {
    const { primary, order } = command;
    const absent: Outcome = { result: 'done', task: { phase: 'absent', message: '' } };
    return runTask(command, tools, () => requestOf(command, primary ?? '', tools), {
      proceedWith: order,
      holdUp: () => Promise.resolve(primary ? undefined : absent),
    });
  },
};
