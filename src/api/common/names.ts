export const GROUP = 'howdah.dev';

export const API_VERSION = `${GROUP}/v1alpha1`;

export const FIELD_MANAGER = 'howdah';

export const FINALIZER = `${GROUP}/teardown`;

export const labels = {
  cluster: `${GROUP}/cluster`,
  /** In place of `cluster`, on the objects of a RedisFailover. */
  redis: `${GROUP}/redis`,
  /** In place of `instance`, on a Sentinel's pod. */
  sentinel: `${GROUP}/sentinel`,
  /** On Redis's pods: `server` or `sentinel`. */
  component: `${GROUP}/component`,
  /** Tells a cluster's objects from those of an earlier cluster of the same name. */
  clusterUID: `${GROUP}/cluster-uid`,
  instance: `${GROUP}/instance`,
  role: `${GROUP}/role`,
  /** Only database pods and Patroni's own ConfigMaps have it, since Patroni takes every match for a member. */
  scope: `${GROUP}/scope`,
  volumeOf: `${GROUP}/volume-of`,
  /** In place of `volumeOf`, on a claim for WAL, with the claim of the data that it belongs to. */
  walOf: `${GROUP}/wal-of`,
  promotable: `${GROUP}/promotable`,
  delayed: `${GROUP}/delayed`,
  readReplicas: `${GROUP}/read-replicas`,
  pooler: `${GROUP}/pooler`,
  /** On the Service that Prometheus finds instances by. */
  metrics: `${GROUP}/metrics`,
  /** On the pods of poolers that the primary asks to hold their clients before it steps down. */
  holdsClients: `${GROUP}/holds-clients`,
  /** On a pod or a claim that is no instance's, with what it is for. */
  scratch: `${GROUP}/scratch`,
  /** On a backup or a drill, with the schedule that made it. */
  schedule: `${GROUP}/schedule`,
  /** On a full backup that Howdah took because a repository had none that leads to today's data. */
  baseline: `${GROUP}/baseline`,
} as const;

export const annotations = {
  pause: `${GROUP}/pause`,
  pauseUntil: `${GROUP}/pause-until`,
  /** On a volume that is being filled in place of another, with the reason. */
  rebuilding: `${GROUP}/rebuilding`,
  /** Beside it, from the second volume that one rebuild tries. */
  rebuildAttempt: `${GROUP}/rebuild-attempt`,
  /** On a claim that has held data. A copy of it that comes up empty is then not taken for a new one. */
  systemID: `${GROUP}/system-id`,
  /** On a claim: the largest size that the spec allowed. It tells a spec that has shrunk from a claim grown by hand. */
  allowedBytes: `${GROUP}/allowed-bytes`,
  /** On a claim whose data cannot be opened without its claim for WAL. */
  hasWALVolume: `${GROUP}/has-wal-volume`,
  /** On a backup or an operation that has ended, so that a copy of it does not run again. */
  result: `${GROUP}/result`,
  /** Of the manifest that was last applied. */
  appliedHash: `${GROUP}/applied-hash`,
  /** Of the part of the spec that a pod must restart for. */
  templateHash: `${GROUP}/template-hash`,
  /** On a pod: the major version that it was made for. */
  version: `${GROUP}/version`,
  /** The keys that came from `inheritedMetadata`, so that they can be taken off a running pod again. */
  inheritedKeys: `${GROUP}/inherited-keys`,
  gate: `${GROUP}/gate`,
  /** On Redis's pods: what the server or the Sentinel says of itself. */
  member: `${GROUP}/member`,
  /** In what is observed of a store that does not answer. It is never written. */
  unreadable: `${GROUP}/unreadable`,
  volumeReport: `${GROUP}/volume-report`,
  /** On a published Secret: its role, what defines that, and when Howdah last made its password. */
  roleName: `${GROUP}/role-name`,
  roleOrigin: `${GROUP}/role-origin`,
  rotatedAt: `${GROUP}/rotated-at`,
  /** On a published Secret: until when the login that it had before goes on working. */
  overlapUntil: `${GROUP}/overlap-until`,
  /** On a published Secret: `secret.keys` as JSON, so that it can be read after that has changed. */
  keys: `${GROUP}/keys`,
  /** On a namespace: the namespaces whose clusters may publish Secrets in it. */
  acceptSecretsFrom: `${GROUP}/accept-secrets-from`,
  /** On a copy of a published Secret, with its cluster. */
  copiedFrom: `${GROUP}/copied-from`,
  /** On a cluster: the instances on which PostgreSQL is to stay stopped. */
  fence: `${GROUP}/fence`,
  /** On a scratch pod or claim, with the UID of what it works for. */
  scratchFor: `${GROUP}/scratch-for`,
  /** On a claim of another major version, which nothing goes back to. */
  abandoned: `${GROUP}/abandoned`,
  /** On an upgrade's scratch claim, once it holds the old version's programs. */
  programsCopied: `${GROUP}/programs-copied`,
  /** On a claim, so that a cluster which is made again on it keeps its `dataID`. */
  dataID: `${GROUP}/data-id`,
  /** On the pods' certificates: when their last change has reached everyone, and the next may follow. */
  settlesAt: `${GROUP}/settles-at`,
  /** On a pod. Any change has the kubelet refresh its Secrets at once, and not a minute later. */
  refreshedAt: `${GROUP}/refreshed-at`,
} as const;
