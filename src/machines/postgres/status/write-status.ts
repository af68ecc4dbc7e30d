import type { WriteStatus } from '../../../actors/postgres/write-status.ts';
import type { Notice } from '../../../api/common/events.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import { digest } from '../../../lib/digest.ts';
import type { Verdict } from '../../cluster/types.ts';

export function writeStatus(reason: string, changes: ClusterStatus, notices: Notice[] = []): Verdict<WriteStatus> {
  return { reason, command: { type: 'WriteStatus', subject: digest(changes), changes, notices } };
}
