import type { Resources } from '../../../api/common/fields.ts';
import { claimsOf } from '../../../api/common/repository.ts';
import type { Cluster } from '../../../api/postgres/cluster.ts';
import type { Group } from '../../../api/postgres/groups.ts';
import { imageOf } from '../../../api/postgres/versions.ts';
import { millisecondsOf } from '../../../lib/time.ts';
import { type CommonIntent, commonIntent } from '../../common/pod-intent.ts';

export interface PodIntent extends CommonIntent {
  /** On hosts, where no Service stands before it. */
  port?: number;
  readReplica?: { synchronous: boolean; applyDelayMs?: number };
  /** The claims that its repositories are on. */
  repositoryClaims?: string[];
  hasWALVolume?: true;
  logFormat?: 'json';
}

const DEFAULT_RESOURCES: Resources = { requests: { cpu: '100m', memory: '512Mi' } };

export const repositoryClaimsOf = ({ spec: { hosts, backup, standby } }: Cluster): string[] =>
  hosts ? [] : claimsOf([...backup.repositories, standby?.repository]);

/** The claim that a pod mounts only to restore from. No pod restarts to lose it again. */
export function sourceClaimOf({ status }: Cluster, instance: string, operation?: string): string | undefined {
  const found = status.sourceVolumes?.find((each) => each.instance === instance && each.for === operation);
  return operation || status.source?.phase === 'Running' ? found?.claimName : undefined;
}

export function podIntent(cluster: Cluster, group: Group, hasWALVolume = false): PodIntent {
  const { hosts, port, logFormat } = cluster.spec;
  const applyDelayMs = millisecondsOf(group.applyDelay ?? '') || undefined;
  return {
    ...commonIntent(cluster, group, imageOf(cluster), DEFAULT_RESOURCES),
    ...(hosts && { priorityClass: undefined, tolerations: undefined, imagePullSecrets: undefined, port }),
    readReplica: group.name ? { synchronous: group.synchronous, applyDelayMs } : undefined,
    repositoryClaims: repositoryClaimsOf(cluster).filter((name) => cluster.status.repositoryClaims?.includes(name)),
    hasWALVolume: hasWALVolume || undefined,
    logFormat: logFormat === 'json' ? logFormat : undefined,
  };
}

export const logFormatVariable = ({ spec: { logFormat } }: Cluster): { name: string; value: string }[] =>
  logFormat === 'json' ? [{ name: 'HOWDAH_LOG_FORMAT', value: logFormat }] : [];
