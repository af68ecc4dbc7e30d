import { expect } from 'vitest';
import { fillDataDisk, nodeIsReady, saveRecords } from '../e2e/support/faults.ts';
import { ADDRESSES, onHost } from '../e2e/support/hosted.ts';
import { eventually, kubectl, local, remove } from '../e2e/support/kube.ts';
import { SYSTEM, systemOperator } from '../e2e/support/operator.ts';

// Each fault strikes an instance, or what it depends on, and gives what ends the fault if it does not end by itself.

const POSTGRES = '$(head -n 1 "$PGDATA/postmaster.pid")';
const ALL_OF_POSTGRES = `${POSTGRES} $(cat /proc/${POSTGRES}/task/*/children)`;
const PATRONI = "$(cut -d' ' -f1 /proc/1/task/1/children)";

/** A change that is under way may have the instance down for a moment. */
export const inside = (db, instance, line) => eventually(() => db.exec(instance, ['bash', '-c', line]), 120);

const kill = (process) => async (db, instance) => {
  const pid = await inside(db, instance, `kill -0 ${process} && echo ${process}`);
  // Ending Patroni ends the container, and this command with it.
  await inside(db, instance, `setsid bash -c 'sleep 0.2; kill -KILL ${pid}' </dev/null &>/dev/null &`);
};

const freeze = (processes) => async (db, instance) => {
  const pids = await inside(db, instance, `pids="${processes}" && kill -STOP $pids && echo $pids`);
  // A frozen Patroni gets its container ended.
  return () => db.exec(instance, ['bash', '-c', `kill -CONT ${pids}`]).catch(() => undefined);
};

const nodeOf = (db, instance) =>
  eventually(async () =>
    db.memberOf ? ADDRESSES[db.memberOf(instance)] : (await db.pod(instance)).spec.nodeName.trim(),
  );

const breakNode = (fault, cure) => async (db, instance) => {
  const node = await nodeOf(db, instance);
  await local(fault, node);
  return async () => {
    await local(cure, node);
    if (!db.memberOf) await nodeIsReady(node);
  };
};

const stop = (server) => async () => {
  await local(server, 'stop');
  return () => local(server, 'start');
};

/** It strikes only replicas, and whatever is written there afterwards is given up. */
export const PROMOTION = 'promote a replica by hand';

/** With these, the primary keeps its lock and takes no writes. */
export const DISABLING = ['hang the postmaster', 'fill the disk'];

const everywhere = {
  'kill PostgreSQL': kill(POSTGRES),
  'kill Patroni': kill(PATRONI),
  'kill the operator': async () => {
    await remove('Pod', SYSTEM, (await systemOperator.leader()).metadata.name, { gracePeriodSeconds: 0 });
  },
  'freeze PostgreSQL': freeze(ALL_OF_POSTGRES),
  'freeze Patroni': freeze(PATRONI),
  'hang the postmaster': freeze(POSTGRES),
  [PROMOTION]: async (db, instance) => {
    const stray =
      "SET synchronous_commit = local; INSERT INTO ledger VALUES ('stray ' || now()); SELECT pg_switch_wal()";
    expect(await db.psql(instance, 'SELECT pg_promote()')).toBe('t');
    // Patroni may have begun to demote it again.
    await db.psql(instance, stray).catch(() => undefined);
  },
  'cut the node': breakNode('cut', 'heal'),
  'power off the node': breakNode('power-off', 'power-on'),
  'stop the API server': stop('api'),
  'stop S3': stop('s3'),
};

/** It does nothing to an idle database. */
export const BUSY_FAULTS = {
  'slow down S3': async () => {
    await local('s3', 'delay', '2000');
    return () => local('s3', 'delay', '0');
  },
};

export const FAULTS = {
  pods: {
    ...everywhere,
    'kill the pod': async (db, instance) => {
      await eventually(() => remove('Pod', db.namespace, `${instance}-0`, { gracePeriodSeconds: 1 }));
    },
    "delete Patroni's records": async (db) => {
      for (const key of ['sync', 'leader', 'failover', 'config'])
        await eventually(() => remove('ConfigMap', db.namespace, `${db.name}.patroni-${key}`));
    },
    "put back Patroni's records from before a switchover": async (db) => {
      const putBack = await saveRecords(db);
      await db.operate({ type: 'Switchover' });
      await putBack();
    },
    'fill the disk': async (db, instance) => {
      await inside(db, instance, `rm -f /data/filler; ${fillDataDisk(1024)} && ! cat /dev/zero >>/data/filler`);
      return () => inside(db, instance, 'rm -f /data/filler');
    },
  },
  // The local hosts share the machine's disk, so none is filled.
  hosts: {
    ...everywhere,
    "delete Patroni's records": async (db, instance) => {
      const erase = (key) => db.etcdctl(`del /howdah/patroni/${key}`);
      await eventually(() => onHost(db.memberOf(instance), ['sync', 'leader'].map(erase).join(' && ')));
    },
    'kill the container': async (db, instance) => {
      await eventually(() => onHost(db.memberOf(instance), `docker kill ${db.container(instance)}`));
    },
  },
};

/** After these a member may go on beside its successor, out of the other writers' reach. */
export const ISOLATING = ['cut the node', 'freeze Patroni', 'freeze PostgreSQL'];

/** What a user may be doing when the fault comes. `round` makes each edit a change. */
export const ACTIVITIES = {
  nothing: () => undefined,
  'a reload': (db, round) => db.edit({ parameters: { work_mem: `${4097 + round}kB` } }),
  'a rolling update': (db, round) => db.edit({ resources: { requests: { memory: `${129 + round}Mi` } } }),
  'a switchover': (db) => db.request({ type: 'Switchover' }),
  'a backup': (db) => db.request({ type: 'incremental' }, 'PostgresBackup'),
};

const REDIS_SERVER = '$(grep -lx redis-server /proc/*/comm | cut -d/ -f3)';
const sentinelFor = (server) => server.replace('-redis-', '-sentinel-');
const killPod = FAULTS.pods['kill the pod'];

export const REDIS_FAULTS = {
  'kill the server': kill(REDIS_SERVER),
  'freeze the server': freeze(REDIS_SERVER),
  'kill a Sentinel': (group, server) => kill(REDIS_SERVER)(group, sentinelFor(server)),
  'freeze a Sentinel': (group, server) => freeze(REDIS_SERVER)(group, sentinelFor(server)),
  'kill the pod': killPod,
  'kill every pod': async (group) => {
    await kubectl('-n', group.namespace, 'delete', 'pods', '--all', '--grace-period=1', '--wait=false');
  },
  'delete the claim and the pod': async (group, server) => {
    await eventually(async () => remove('PersistentVolumeClaim', group.namespace, await group.claimOf(server)));
    await killPod(group, server);
  },
  ...Object.fromEntries(
    ['kill the operator', 'cut the node', 'power off the node', 'stop the API server', 'fill the disk'].map((name) => [
      name,
      FAULTS.pods[name],
    ]),
  ),
};
