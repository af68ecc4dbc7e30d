import { clusterSpec } from '../../src/api/postgres/cluster-spec.ts';
import { clusterParameters, memoryDefaults } from '../../src/builders/postgres/configuration/parameters.ts';
import { postgresqlConf } from '../../src/builders/postgres/configuration/postgresql-conf.ts';
import { amountOf } from '../../src/lib/quantity.ts';
import { until } from '../support.ts';
import {
  apply,
  firstWrite,
  JOBS,
  kubectl,
  PASSWORD,
  query,
  RESOURCES,
  S3,
  shell,
  streaming,
  type Subject,
} from './subject.ts';

// The tools of Howdah's image, with nothing around them. PostgreSQL has the settings that Howdah would give it.

const INITDB = 'initdb --data-checksums --username=postgres --no-sync >/dev/null';
const ROLES = `psql -c "CREATE ROLE app LOGIN REPLICATION PASSWORD '${PASSWORD}' IN ROLE pg_monitor" -c 'CREATE DATABASE app OWNER app'`;
const SERVER = '-c config_file=/etc/plain/postgresql.conf';

function files(namespace: string, size: string): Record<string, string> {
  const spec = clusterSpec.parse({ storage: { size } });
  const parameters = {
    ...memoryDefaults(RESOURCES),
    ...clusterParameters(spec, { parameters: {}, hba: [] }, amountOf(size)),
    listen_addresses: '*',
    hba_file: '/etc/plain/pg_hba.conf',
    ssl_cert_file: '/tmp/tls.crt',
    ssl_key_file: '/tmp/tls.key',
    ssl_ca_file: '',
    archive_command: 'pgbackrest archive-push %p',
  };
  const options = {
    stanza: 'db',
    'pg1-path': '/data/pgdata',
    'pg1-socket-path': '/run/howdah',
    'repo1-type': 's3',
    'repo1-path': `/${namespace}`,
    'repo1-s3-endpoint': S3.host,
    'repo1-s3-bucket': S3.bucket,
    'repo1-s3-region': 'us-east-1',
    'repo1-s3-uri-style': 'path',
    'repo1-storage-ca-file': '/etc/s3-ca/ca.crt',
    'repo1-bundle': 'y',
    'repo1-block': 'y',
    'repo1-retention-full': 1,
    'compress-type': 'zst',
    'process-max': JOBS,
    'start-fast': 'y',
    'archive-async': 'y',
    'archive-get-queue-max': '512MiB',
    'spool-path': '/data/spool',
    'log-level-file': 'off',
  };
  const exports = Object.entries(options).map(
    ([name, value]) => `export PGBACKREST_${name.toUpperCase().replaceAll('-', '_')}=${value}`,
  );
  return {
    'postgresql.conf': postgresqlConf(parameters),
    'pg_hba.conf': 'local all all trust\nhostssl all,replication all all scram-sha-256\n',
    environment: [
      ...exports,
      'export PGBACKREST_REPO1_S3_KEY=$AWS_ACCESS_KEY_ID PGBACKREST_REPO1_S3_KEY_SECRET=$AWS_SECRET_ACCESS_KEY',
      `export PGPASSWORD=${PASSWORD}\n`,
    ].join('\n'),
  };
}

export function plain(namespace: string, size: string, image: string): Subject {
  const hostOf = (name: string): string => `${name}.${namespace}.svc`;

  /** Runs the script on an empty volume, and then PostgreSQL. */
  async function start(name: string, script: string, settings = ''): Promise<() => Promise<unknown>> {
    const certificate =
      'openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=db -keyout /tmp/tls.key -out /tmp/tls.crt';
    const mounts = { data: '/data', run: '/run/howdah', plain: '/etc/plain', ca: '/etc/s3-ca' };
    const container = {
      name: 'postgres',
      image,
      args: ['bash', '-ec', `${certificate}; ${script}; exec postgres ${SERVER} ${settings}`],
      env: [{ name: 'BASH_ENV', value: '/etc/plain/environment' }],
      envFrom: [{ secretRef: { name: 's3' } }],
      resources: RESOURCES,
      volumeMounts: Object.entries(mounts).map(([volume, mountPath]) => ({ name: volume, mountPath })),
    };
    const volumes = [
      { name: 'data', persistentVolumeClaim: { claimName: name } },
      { name: 'run', emptyDir: {} },
      { name: 'plain', configMap: { name: 'plain' } },
      { name: 'ca', secret: { secretName: 's3-ca' } },
    ];
    const specs = {
      PersistentVolumeClaim: { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: size } } },
      Service: { selector: { name }, ports: [{ port: 5432 }] },
      Pod: { containers: [container], volumes, securityContext: { fsGroup: 999 }, terminationGracePeriodSeconds: 1 },
    };
    const metadata = { name, labels: { name } };
    await apply(
      namespace,
      ...Object.entries(specs).map(([kind, spec]) => ({ apiVersion: 'v1', kind, metadata, spec })),
    );
    return () => kubectl(namespace, ['delete', 'pod,service,pvc', name]);
  }

  /** It takes no connections from outside meanwhile. */
  const prepared = (script: string): string =>
    `${INITDB}; pg_ctl start -o "${SERVER} -c listen_addresses= -c fsync=off -c archive_mode=off"; ${ROLES}; ${script}; pg_ctl stop -t 600; sync -f /data`;

  async function copy(script: string): Promise<() => Promise<unknown>> {
    const remove = await start('copy', script, '-c archive_mode=off -c "restore_command=pgbackrest archive-get %f %p"');
    await firstWrite(hostOf('copy'));
    return remove;
  }

  const subject: Subject = {
    namespace,
    pod: 'db-rw',
    create: async () => {
      await apply(namespace, {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { name: 'plain' },
        data: files(namespace, size),
      });
      await start('db-rw', prepared('pgbackrest stanza-create'));
      await until('PostgreSQL to start', () => query(hostOf('db-rw'), 'SELECT true'));
    },
    backUp: (type) => shell(subject, `pgbackrest backup --type=${type.slice(0, 4)}`),
    restore: () => copy('pgbackrest restore'),
    importFrom: (host) =>
      copy(
        prepared(
          [
            `pg_dump --host=${host} --username=app --format=directory --compress=lz4 --jobs=${JOBS} --file=/data/dump app`,
            `pg_restore --dbname=app --jobs=${JOBS} /data/dump`,
            `vacuumdb --analyze-only --jobs=${JOBS} app`,
          ].join('; '),
        ),
      ),
    addReplica: async () => {
      const clone = `pg_basebackup --host=${hostOf('db-rw')} --username=app --pgdata=$PGDATA --checkpoint=fast --no-manifest --write-recovery-conf`;
      const remove = await start('replica', clone, '-c archive_mode=off');
      await streaming(hostOf('db-rw'));
      return remove;
    },
  };
  return subject;
}
