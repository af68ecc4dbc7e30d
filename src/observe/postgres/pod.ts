import { z } from 'zod';
import { annotations } from '../../api/common/names.ts';
import type { Live } from '../../api/common/objects.ts';
import { hasLeftovers, leftoversFor } from '../../api/postgres/contract/backups.ts';
import { volumeReport } from '../../api/postgres/contract/gate.ts';
import { serverReport } from '../../api/postgres/contract/server-report.ts';
import { writeCheck } from '../../api/postgres/contract/write-check.ts';
import { CONTAINER } from '../../api/postgres/names.ts';
import { readJson } from '../../lib/read-json.ts';
import { observeCommonPod } from '../common/pod.ts';
import type { InstancePod, Member } from './observation.ts';
import type { ProbeResult } from './probe.ts';

const change = z
  .object({ old_value: z.coerce.string(), new_value: z.coerce.string() })
  .transform(({ old_value, new_value }) => ({ from: old_value, to: new_value }));

const member = z
  .object({
    state: z.string(),
    role: z.string(),
    replication_state: z.string().optional(),
    pause: z.boolean().default(false),
    tags: z.object({ nosync: z.boolean().optional() }).optional(),
    timeline: z.number().optional(),
    xlog_location: z.number().optional(),
    pending_restart_reason: z.record(z.string(), change).default({}),
    writeCheck: writeCheck.optional(),
    serverReport: serverReport.optional(),
    hasLeftovers: hasLeftovers.optional(),
    leftoversFor: leftoversFor.optional(),
    checkpoint_after_promote: z.boolean().default(true),
  })
  .transform(
    (said): Member => ({
      state: said.state,
      role: said.role,
      streaming: said.replication_state === 'streaming',
      paused: said.pause,
      maySync: !said.tags?.nosync,
      timeline: said.timeline,
      lsn: said.xlog_location,
      pendingRestart: said.pending_restart_reason,
      writeCheck: said.writeCheck,
      serverReport: said.serverReport,
      hasLeftovers: said.hasLeftovers,
      leftoversFor: said.leftoversFor,
      awaitsFirstCheckpoint: said.role === 'primary' && !said.checkpoint_after_promote,
    }),
  );

export function observePod(pod: Live<'Pod'>, now: number, probe?: ProbeResult): InstancePod {
  const { uid, annotations: marks = {} } = pod.metadata;
  return {
    ...observeCommonPod(pod, CONTAINER, now),
    version: Number(marks[annotations.version]) || undefined,
    report: readJson(volumeReport, marks[annotations.volumeReport]),
    member: readJson(member, marks.status),
    probe: probe?.podUID === uid ? probe : undefined,
  };
}
