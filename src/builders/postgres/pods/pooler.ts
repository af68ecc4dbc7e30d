import { defaultsOf } from '../../../api/common/defaults.ts';
import { labels } from '../../../api/common/names.ts';
import type { Manifest } from '../../../api/common/objects.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import { groupOf } from '../../../api/postgres/groups.ts';
import { names, POSTGRES_PORT, paths } from '../../../api/postgres/names.ts';
import { holdsClients, type Pooler } from '../../../api/postgres/pooler-spec.ts';
import { canonical } from '../../../lib/digest.ts';
import { mergeByName } from '../../../lib/merge-by-name.ts';
import { type Secret, textsOf } from '../../common/certificates/tls-secrets.ts';
import { child, clusterLabels, secret } from '../../common/child.ts';
import { disruptionBudget } from '../../common/disruption-budgets.ts';
import { inRegistry } from '../../common/pod-intent.ts';
import { CONTAINER_SECURITY, POD_SECURITY } from '../../common/pod-template.ts';
import { POOLER_KEYS } from '../certificates.ts';
import { pgbouncerSettings } from '../configuration/pgbouncer.ts';
import { logFormatVariable, podIntent } from './pod-intent.ts';

export const POOLER_CONTAINER = 'pgbouncer';

export const poolerLabels = (cluster: Cluster, { name }: Pooler): Record<string, string> => ({
  ...clusterLabels(cluster),
  [labels.pooler]: name,
});

function container(cluster: Cluster, pooler: Pooler, image: string): Record<string, unknown> {
  const config = {
    target: pooler.target,
    settings: pgbouncerSettings(pooler),
    scope: names.scope(cluster.name),
    kubernetes: { namespace: cluster.namespace, labels: clusterLabels(cluster), scope_label: labels.scope },
  };
  return {
    name: POOLER_CONTAINER,
    image,
    args: ['howdah-pooler'],
    // Kubernetes would take $(NAME) for a variable.
    env: [{ name: 'HOWDAH_POOLER', value: canonical(config).replaceAll('$', '$$$$') }, ...logFormatVariable(cluster)],
    ports: [{ name: 'postgres', containerPort: POSTGRES_PORT, protocol: 'TCP' }],
    resources: pooler.resources ?? { requests: { cpu: '50m', memory: '64Mi' } },
    // It listens only once it has a server that it can log in to.
    readinessProbe: { tcpSocket: { port: POSTGRES_PORT }, periodSeconds: 2 },
    terminationMessagePolicy: 'FallbackToLogsOnError',
    securityContext: CONTAINER_SECURITY,
    volumeMounts: [
      { name: 'run', mountPath: paths.run },
      { name: 'tls', mountPath: paths.tls, readOnly: true },
    ],
  };
}

export function poolerDeployment(cluster: Cluster, pooler: Pooler): Manifest {
  const matchLabels = poolerLabels(cluster, pooler);
  const { image: current, priorityClass } = podIntent(cluster, groupOf(cluster, names.instance(cluster.name, 1)));
  const { tolerations, imagePullSecrets } = defaultsOf(cluster);
  const { poolerImage: kept } = cluster.status;
  const image = kept ? inRegistry(kept, cluster.settings.imageRegistry) : current;
  const generated = {
    metadata: mergeByName({ labels: { 'app.kubernetes.io/managed-by': 'howdah' } }, cluster.spec.inheritedMetadata),
    spec: {
      serviceAccountName: names.poolers(cluster.name),
      enableServiceLinks: false,
      priorityClassName: priorityClass,
      tolerations,
      imagePullSecrets,
      terminationGracePeriodSeconds: 60,
      securityContext: POD_SECURITY,
      topologySpreadConstraints: [
        {
          maxSkew: 1,
          topologyKey: 'kubernetes.io/hostname',
          whenUnsatisfiable: 'ScheduleAnyway',
          labelSelector: { matchLabels },
          // Or new pods would only avoid those that they replace.
          matchLabelKeys: ['pod-template-hash'],
        },
      ],
      containers: [container(cluster, pooler, image)],
      volumes: [
        { name: 'run', emptyDir: { medium: 'Memory' } },
        { name: 'tls', secret: { secretName: names.poolers(cluster.name), defaultMode: 0o440 } },
      ],
    },
  };
  const imposed = { metadata: { labels: { ...matchLabels, [labels.holdsClients]: String(holdsClients(pooler)) } } };
  const spec = {
    replicas: pooler.instances,
    revisionHistoryLimit: 1,
    selector: { matchLabels },
    // A pod goes only when its successor works, so a bad edit takes nothing down.
    strategy: { type: 'RollingUpdate', rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
    template: mergeByName(mergeByName(generated, pooler.podTemplate), imposed),
  };
  return child(cluster, { kind: 'Deployment', name: names.service(cluster.name, pooler.name), body: { spec } });
}

export function poolerSecret(cluster: Cluster, tls: Secret): Manifest {
  // Poolers serve metrics for as long as this file is there, so that turning them on replaces no pod.
  const metrics = cluster.spec.monitoring?.enabled ? { metrics: 'on' } : undefined;
  return secret(
    cluster,
    names.poolers(cluster.name),
    { ...textsOf(tls, POOLER_KEYS), ...metrics },
    { disposable: true },
  );
}

export function poolerBudget(cluster: Cluster, pooler: Pooler): Manifest {
  const spec = { selector: { matchLabels: poolerLabels(cluster, pooler) }, maxUnavailable: 1 };
  return disruptionBudget(cluster, `pooler-${pooler.name}`, spec);
}
