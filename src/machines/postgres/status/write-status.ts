import type { WriteStatus } from '../../../actors/common/write-status.ts';
import type { KubeEvent } from '../../../api/common/events.ts';
import type { ClusterStatus } from '../../../api/postgres/cluster-status.ts';
import type { Decision } from '../../cluster/types.ts';
import { statusChange } from '../../common/status/status-change.ts';

export const writeStatus: (reason: string, changes: ClusterStatus, events?: KubeEvent[]) => Decision<WriteStatus> =
  statusChange;
