import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { digest } from '../../../lib/digest.ts';
import type { Decision } from '../../cluster/types.ts';

export function writeStatus(reason: string, changes: ClusterStatus, events: KubeEvent[] = []): Decision<WriteStatus> {
  return { reason, command: { type: 'WriteStatus', subject: digest(changes), changes, events } };
}
