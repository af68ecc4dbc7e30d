import { childNames } from '../../api/common/child-names.ts';
import { uniqueNameOf } from '../../api/common/cluster.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { ApiError } from '../../kube/connection.ts';
import { messageOf } from '../../lib/message.ts';
import { type CommonTools, Refusal } from './actor.ts';
import { ensureOptional, removeIfOurs } from './optional-kinds.ts';

/** Gives what status says of it. Without Prometheus Operator, that is nothing. */
export async function ensureServiceMonitor(
  manifest: Manifest,
  tools: CommonTools,
): Promise<{ serviceMonitor?: string; problem?: string }> {
  try {
    return { serviceMonitor: (await ensureOptional(manifest, tools))?.metadata.name };
  } catch (error) {
    if (!(error instanceof ApiError || error instanceof Refusal)) throw error;
    return { problem: `the ServiceMonitor is refused: ${messageOf(error)}` };
  }
}

export const removeServiceMonitor = (tools: CommonTools): Promise<void> =>
  removeIfOurs({ kind: 'ServiceMonitor', name: childNames.monitoring(uniqueNameOf(tools.observation.cluster)) }, tools);
