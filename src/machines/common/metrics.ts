import { expiryOf } from '../../builders/common/certificates/certificate-checks.ts';
import { certificateSecretsOf } from '../../builders/common/certificates/tls-secrets.ts';
import type { CommonObservation } from '../../observe/common/observation.ts';

type Sample = [value: number | undefined, labels?: Record<string, string>];

export interface MetricDefinition<O extends CommonObservation = CommonObservation> {
  help: string;
  labels?: string[];
  samples(observation: O): Sample[];
}

/** What the operator tells Prometheus of each cluster of one database. */
export interface ClusterMetrics<O extends CommonObservation = CommonObservation> {
  prefix: string;
  /** The label that has the cluster's name. */
  nameLabel: string;
  definitions: Record<string, MetricDefinition<O>>;
}

export const secondsOf = (time?: string): number | undefined => (time ? Date.parse(time) / 1000 : undefined);

export const commonMetrics: Record<string, MetricDefinition> = {
  state: {
    help: '1 for the state that the cluster is in.',
    labels: ['state', 'pause'],
    samples: ({ cluster: { status } }) =>
      status.state ? [[1, { state: status.state, pause: status.pause ?? '' }]] : [],
  },
  condition: {
    help: '1 if the condition holds, and 0 if not.',
    labels: ['condition', 'reason'],
    samples: ({ cluster }) =>
      cluster.status.conditions?.map(({ type, status, reason }) => [
        Number(status === 'True'),
        { condition: type, reason },
      ]) ?? [],
  },
  instances: {
    help: 'How many instances that may become primary the spec asks for.',
    samples: ({ cluster }) => [[cluster.spec.instances]],
  },
};

export const certificateExpiry: MetricDefinition = {
  help: 'When the certificate that clients are served expires.',
  samples: (observation) => [[expiryOf(certificateSecretsOf(observation).tls, 'tls') / 1000 || undefined]],
};

interface DrillResults {
  lastDrill?: { phase: string };
  drillFailed?: boolean;
}

export const hasDrillFailed = ({ drillFailed, lastDrill }: DrillResults): boolean | undefined =>
  drillFailed ?? (lastDrill && lastDrill.phase === 'Failed');

export const lastDrillFailed: MetricDefinition<CommonObservation & { cluster: { status: DrillResults } }> = {
  help: '1 if the last drill failed, and 0 if it succeeded.',
  samples: ({ cluster: { status } }) => [[status.lastDrill && Number(hasDrillFailed(status))]],
};
