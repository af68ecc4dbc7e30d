import { CONTAINER_SECURITY, POD_SECURITY } from '../../src/builders/common/pod-template.ts';
import { copyPrograms } from '../../src/postgres/upgrade.ts';
import { create, list, run, until } from '../support.ts';

// What a DBA would script: one server with the programs of both versions, and a new data directory made beforehand.

const WITH_OLD_LIBRARIES = 'export LD_LIBRARY_PATH=/data/upgrade/programs/libraries';

const SET_UP = `set -eu; cd /data
known=$(/sbin/ldconfig -p); for each in upgrade/programs/libraries/*; do case $known in *"\${each##*/} "*) rm "$each";; esac; done
${WITH_OLD_LIBRARIES}
cat >conf <<END
listen_addresses = '*'
unix_socket_directories = '/tmp'
wal_level = logical
END
$OLD/initdb --no-sync -A trust -k old; initdb --no-sync -A trust new
for each in old new; do cat conf >>$each/postgresql.conf; echo 'host all all all trust' >>$each/pg_hba.conf; done
setsid $OLD/pg_ctl start -D old -l old.log
psql -c 'CREATE DATABASE app'`;

const UPGRADE = `set -eu; cd /data; ${WITH_OLD_LIBRARIES}
$OLD/pg_ctl stop -D old -m fast
pg_upgrade --link --jobs=4 -b $OLD -d old -D new
setsid pg_ctl start -D new -l new.log`;

/** Takes out a column option of 17 that 18 does not know, which pg_upgrade would stop at. */
export const UNMARK =
  "UPDATE pg_attribute SET attoptions = NULL WHERE attrelid >= 16384 AND attoptions::text LIKE '{pg_attver=%'";

export interface Scripted {
  address: string;
  shell: (script: string, input?: string) => Promise<string>;
  upgrade: () => Promise<unknown>;
}

export async function scripted(namespace: string, size: string): Promise<Scripted> {
  const [from, to] = [process.env.HOWDAH_POSTGRES_IMAGE, process.env.HOWDAH_POSTGRES_18_IMAGE];
  const env = Object.entries({
    PGHOST: '/tmp',
    OLD: '/data/upgrade/programs/usr/lib/postgresql/17/bin',
  }).map(([name, value]) => ({ name, value }));
  const container = (name: string, image?: string): object => ({
    name,
    image,
    args: ['sleep', 'infinity'],
    env: name === 'new' ? env : [],
    securityContext: CONTAINER_SECURITY,
    volumeMounts: [
      { name: 'data', mountPath: '/data' },
      { name: 'tmp', mountPath: '/tmp' },
    ],
  });
  await create('PersistentVolumeClaim', namespace, {
    metadata: { name: 'scripted' },
    spec: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: size } } },
  });
  await create('Pod', namespace, {
    metadata: { name: 'scripted' },
    spec: {
      securityContext: POD_SECURITY,
      containers: [container('new', to), container('old', from)],
      volumes: [
        { name: 'data', persistentVolumeClaim: { claimName: 'scripted' } },
        { name: 'tmp', emptyDir: {} },
      ],
    },
  });
  const exec = (name: string, command: string[], input = ''): Promise<string> =>
    run('kubectl', ['-n', namespace, 'exec', '-i', 'scripted', '-c', name, '--', ...command], input);
  const shell = (script: string, input?: string): Promise<string> => exec('new', ['sh', '-c', script], input);
  await until('the scripted pod', () => shell('echo up'));
  await copyPrograms((name, command) => exec(name, command), 'old');
  await shell(SET_UP);
  const [pod] = await list('Pod', namespace);
  return { address: pod?.status?.podIP ?? '', shell, upgrade: () => shell(UPGRADE) };
}
