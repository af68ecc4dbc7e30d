import type { CommonCluster } from '../../api/common/cluster.ts';
import { annotations, labels } from '../../api/common/names.ts';
import type { Manifest } from '../../api/common/objects.ts';
import { MiB } from '../../lib/quantity.ts';
import { child } from './child.ts';

export interface Claim {
  name: string;
  instance: string;
  className?: string;
  bytes: number;
  /** Why it takes another's place, while it is being filled. */
  rebuilding?: string;
  rebuildAttempt?: number;
  dataID?: string;
  systemID?: string;
  allowedBytes?: number;
  /** It holds the WAL of that claim's data. */
  walOf?: string;
  hasWALVolume?: boolean;
  /** It is no instance's, or not yet. */
  scratch?: { purpose: string; of: string };
}

export function volumeClaim(cluster: CommonCluster, claim: Claim): Manifest {
  const {
    name,
    instance,
    className,
    bytes,
    rebuilding,
    rebuildAttempt = 1,
    dataID,
    systemID,
    allowedBytes,
    walOf,
    hasWALVolume,
    scratch,
  } = claim;
  const owner: Record<string, string> = walOf ? { [labels.walOf]: walOf } : { [labels.volumeOf]: instance };
  const spec = {
    accessModes: ['ReadWriteOnce'],
    storageClassName: className,
    resources: { requests: { storage: bytes % MiB === 0 ? `${bytes / MiB}Mi` : String(Math.ceil(bytes)) } },
  };
  // Not the instance label, which only database pods carry.
  return child(cluster, {
    kind: 'PersistentVolumeClaim',
    name,
    labels: scratch ? { [labels.scratch]: scratch.purpose } : owner,
    annotations: {
      ...(rebuilding && { [annotations.rebuilding]: rebuilding }),
      ...(dataID && { [annotations.dataID]: dataID }),
      ...(rebuilding && rebuildAttempt > 1 && { [annotations.rebuildAttempt]: `${rebuildAttempt}` }),
      ...(systemID && { [annotations.systemID]: systemID }),
      ...(allowedBytes && { [annotations.allowedBytes]: `${allowedBytes}` }),
      ...(hasWALVolume && { [annotations.hasWALVolume]: 'true' }),
      ...(scratch && { [annotations.scratchFor]: scratch.of }),
    },
    disposable: !!scratch,
    body: { spec },
  });
}
