import { kubectl, run } from './kube.ts';

export const OLD_HOST = 'old.howdah.test';

/** Puts a stopped copy of the instance's data on the host. Gives its path there, and here. */
export async function leaveOnHost(db, instance, name) {
  const [there, here] = [`/srv/${db.namespace}/${name}`, `${process.env.HOWDAH_OLD_HOST_SRV}/${db.namespace}/${name}`];
  const copy = `pg_basebackup -D /tmp/copy -U howdah_replication -c fast -N && mkdir /tmp/run &&
    pg_ctl -D /tmp/copy -l /tmp/run/log -o '-k /tmp/run -h "" -c archive_mode=off -c synchronous_standby_names=' start &&
    pg_ctl -D /tmp/copy stop && pg_checksums -D /tmp/copy --disable && rm /tmp/copy/*.conf`;
  await db.exec(instance, ['bash', '-ec', copy]);
  await run('mkdir', ['-p', here]);
  await kubectl('-n', db.namespace, 'cp', '-c', 'postgres', `${instance}-0:/tmp/copy`, here);
  await run('chown', ['-R', '--reference', process.env.HOWDAH_OLD_HOST_SRV, here]);
  return { there, here };
}
