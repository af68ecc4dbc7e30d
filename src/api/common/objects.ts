import type * as k8s from '@kubernetes/client-node';
import { API_VERSION } from './names.ts';

/** Objects travel as plain JSON, where times are strings. */
export type Plain<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;

export const kinds = {
  PostgresCluster: { apiVersion: API_VERSION, plural: 'postgresclusters' },
  PostgresBackup: { apiVersion: API_VERSION, plural: 'postgresbackups' },
  PostgresOperation: { apiVersion: API_VERSION, plural: 'postgresoperations' },
  RedisFailover: { apiVersion: API_VERSION, plural: 'redisfailovers' },
  RedisBackup: { apiVersion: API_VERSION, plural: 'redisbackups' },
  RedisOperation: { apiVersion: API_VERSION, plural: 'redisoperations' },
  Certificate: { apiVersion: 'cert-manager.io/v1', plural: 'certificates' },
  ConfigMap: { apiVersion: 'v1', plural: 'configmaps' },
  Deployment: { apiVersion: 'apps/v1', plural: 'deployments' },
  Endpoints: { apiVersion: 'v1', plural: 'endpoints' },
  Event: { apiVersion: 'v1', plural: 'events' },
  Lease: { apiVersion: 'coordination.k8s.io/v1', plural: 'leases' },
  Namespace: { apiVersion: 'v1', plural: 'namespaces' },
  Node: { apiVersion: 'v1', plural: 'nodes' },
  PersistentVolume: { apiVersion: 'v1', plural: 'persistentvolumes' },
  PersistentVolumeClaim: { apiVersion: 'v1', plural: 'persistentvolumeclaims' },
  Pod: { apiVersion: 'v1', plural: 'pods' },
  PodDisruptionBudget: { apiVersion: 'policy/v1', plural: 'poddisruptionbudgets' },
  Role: { apiVersion: 'rbac.authorization.k8s.io/v1', plural: 'roles' },
  RoleBinding: { apiVersion: 'rbac.authorization.k8s.io/v1', plural: 'rolebindings' },
  Secret: { apiVersion: 'v1', plural: 'secrets' },
  Service: { apiVersion: 'v1', plural: 'services' },
  ServiceAccount: { apiVersion: 'v1', plural: 'serviceaccounts' },
  ServiceMonitor: { apiVersion: 'monitoring.coreos.com/v1', plural: 'servicemonitors' },
  StatefulSet: { apiVersion: 'apps/v1', plural: 'statefulsets' },
  StorageClass: { apiVersion: 'storage.k8s.io/v1', plural: 'storageclasses' },
} as const;

export type Kind = keyof typeof kinds;

export const CHILD_KINDS = [
  'StatefulSet',
  'Deployment',
  'Pod',
  'Service',
  'PodDisruptionBudget',
  'ConfigMap',
  'RoleBinding',
  'Role',
  'ServiceAccount',
  'PersistentVolumeClaim',
  'Secret',
] as const satisfies Kind[];

/** These have no owner reference, and so outlive their cluster unless `deletionPolicy` says otherwise. */
export function isKeptKind(kind: Kind): boolean {
  return kind === 'PersistentVolumeClaim' || kind === 'Secret';
}

export type Metadata = Plain<k8s.V1ObjectMeta> & { name: string };

export interface Manifest {
  apiVersion: string;
  kind: Kind;
  metadata: Metadata;
  [field: string]: unknown;
}

export interface LiveObject extends Manifest {
  metadata: Metadata & { uid: string; resourceVersion: string };
  /** In the cache, in place of `managedFields`: the JSON of the fields that Howdah applied and still owns. */
  ownedFields?: string;
  /** When Howdah last changed them. */
  appliedAt?: string;
  /** On Patroni's lock: when the cache saw it renewed. */
  renewedAt?: number;
}

interface Bodies {
  ConfigMap: k8s.V1ConfigMap;
  Deployment: k8s.V1Deployment;
  Lease: k8s.V1Lease;
  PersistentVolume: k8s.V1PersistentVolume;
  Node: k8s.V1Node;
  PersistentVolumeClaim: k8s.V1PersistentVolumeClaim;
  Pod: k8s.V1Pod;
  Secret: k8s.V1Secret;
  Service: k8s.V1Service;
  StatefulSet: k8s.V1StatefulSet;
  StorageClass: k8s.V1StorageClass;
}

export type Live<K extends Kind> = LiveObject &
  (K extends keyof Bodies ? Plain<Omit<Bodies[K], 'apiVersion' | 'kind' | 'metadata'>> : unknown);

export interface Address<K extends Kind = Kind> {
  kind: K;
  name: string;
  namespace?: string;
}

/** One object, and not a later one of the same name. */
export interface Reference extends Address {
  uid: string;
  resourceVersion?: string;
}

export function addressOf({ kind, metadata }: Manifest): Address {
  return { kind, name: metadata.name, namespace: metadata.namespace };
}

export function referenceTo(object: LiveObject): Reference {
  return { ...addressOf(object), uid: object.metadata.uid };
}

/** For a write that is only right while the object is exactly as it was seen. */
export function exactReferenceTo(object: LiveObject): Reference {
  return { ...referenceTo(object), resourceVersion: object.metadata.resourceVersion };
}

export function secretText(secret: Live<'Secret'> | undefined, key: string): string {
  return Buffer.from(secret?.data?.[key] ?? '', 'base64').toString();
}

type PodVolumes = Plain<k8s.V1PodSpec>['volumes'];

/** A pod's volumes, cut down to the one that rules read. */
export const onlyData = (volumes: PodVolumes): PodVolumes => volumes?.filter(({ name }) => name === 'data');

export const onlyClaims = (volumes: PodVolumes): PodVolumes =>
  volumes?.filter(({ name, persistentVolumeClaim }) => name === 'data' || persistentVolumeClaim);

export const claimNamesOf = (pod: Plain<k8s.V1PodSpec> | undefined): string[] =>
  pod?.volumes?.flatMap(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName ?? []) ?? [];

export function dataClaimOf(pod: Plain<k8s.V1PodSpec> | undefined): string | undefined {
  return onlyData(pod?.volumes)?.[0]?.persistentVolumeClaim?.claimName;
}
