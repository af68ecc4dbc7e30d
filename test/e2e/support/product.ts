// All that the end-to-end tests take from src, so that a move there changes one file here.

export { CHILD_KINDS, kinds } from '../../../src/api/common/objects.ts';
export { clusterSpec } from '../../../src/api/postgres/cluster-spec.ts';
export { POSTGRES } from '../../../src/api/postgres/names.ts';
export { ownedParameters } from '../../../src/api/postgres/parameters.ts';
export { REDIS } from '../../../src/api/redis/names.ts';
export { Connection, collectionPath, hasStatus, loadKubeConfig, objectPath } from '../../../src/kube/connection.ts';
export { execInPod } from '../../../src/kube/exec.ts';
export { Informer } from '../../../src/kube/informer.ts';
export { isRecord } from '../../../src/lib/digest.ts';
export { shellWord } from '../../../src/lib/shell.ts';
export { DAY } from '../../../src/lib/time.ts';
export { createCA, issue } from '../../../src/lib/x509.ts';
export { isProgress, isRenewal } from '../../../src/observe/postgres/heartbeats.ts';
