import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import { digest } from '../../../lib/digest.ts';
import type { Decision } from '../../cluster/types.ts';

export function statusChange(reason: string, changes: object, events: KubeEvent[] = []): Decision<WriteStatus> {
  return { reason, command: { type: 'WriteStatus', subject: digest(changes), changes, events } };
}
