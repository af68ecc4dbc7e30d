import { labels } from '../../../api/common/names.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { ETCD_PREFIX } from '../../../api/postgres/host-names.ts';
import { names, paths, REPLICATION_ROLE } from '../../../api/postgres/names.ts';
import { clusterLabels } from '../../common/child.ts';
import type { PodIntent } from '../pods/pod-intent.ts';

/** For poolers, and for the label that Services go by. */
const POD_HOOKS = {
  before_stop: 'howdah-before-stop',
  callbacks: { on_role_change: 'howdah-on-role-change', on_start: 'howdah-on-role-change' },
};

function inKubernetes(cluster: Cluster): Record<string, unknown> {
  // Otherwise these skip the failsafe mode, and demote a healthy primary.
  const retriable = { retriable_http_codes: [401, 403, 429, 502] };
  return {
    scope: names.scope(cluster.name),
    kubernetes: {
      namespace: cluster.namespace,
      labels: clusterLabels(cluster),
      scope_label: labels.scope,
      role_label: labels.role,
      use_endpoints: false,
      ...retriable,
    },
    // Patroni reads it from the section above when it starts, and from here at each reload.
    ...retriable,
  };
}

/** The container adds the voters' addresses. With `use_proxies` Patroni keeps to those, and never asks a learner. */
function inEtcd(cacert: string): Record<string, unknown> {
  const [, namespace, scope] = ETCD_PREFIX.split('/');
  const login = { cacert, cert: `${paths.tls}/replication.crt`, key: `${paths.tls}/replication.key` };
  return { namespace, scope, etcd3: { protocol: 'https', use_proxies: true, ...login } };
}

/** The part of Patroni's configuration that is fixed for a pod's life. The pod adds its name and addresses. */
export function patroniLocalConfig(cluster: Cluster, { readReplica }: PodIntent): Record<string, unknown> {
  const ca = `${paths.tls}/own-ca.crt`;
  const client = { certfile: `${paths.tls}/replication.crt`, keyfile: `${paths.tls}/replication.key` };
  // Members are reached by pod address, which no certificate names, so only the CA is verified.
  const replication = {
    username: REPLICATION_ROLE,
    sslmode: 'verify-ca',
    sslrootcert: `${paths.tls}/ca.crt`,
    sslcert: client.certfile,
    sslkey: client.keyfile,
  };
  return {
    ...(cluster.spec.hosts ? inEtcd(ca) : inKubernetes(cluster)),
    watchdog: { mode: 'off' },
    // A synchronous standby that cannot be promoted would leave nobody to take over.
    tags: readReplica && { nofailover: true, nosync: !readReplica.synchronous },
    restapi: {
      certfile: `${paths.tls}/member.crt`,
      keyfile: `${paths.tls}/member.key`,
      cafile: ca,
      // Probes need no certificate. Whatever changes something does.
      verify_client: 'optional',
    },
    ctl: { ...client, cacert: ca, insecure: true },
    postgresql: {
      data_dir: `${paths.data}/pgdata`,
      pgpass: `${paths.run}/pgpass`,
      custom_conf: `${paths.run}/defaults.conf`,
      recovery_conf: readReplica?.applyDelayMs ? { recovery_min_apply_delay: readReplica.applyDelayMs } : undefined,
      use_unix_socket: true,
      use_unix_socket_repl: true,
      authentication: { superuser: { username: 'postgres' }, replication, rewind: replication },
      create_replica_methods: ['clone'],
      clone: { command: 'howdah-clone' },
      ...(!cluster.spec.hosts && POD_HOOKS),
    },
  };
}
