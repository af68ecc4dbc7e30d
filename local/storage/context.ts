import {
  type CoreV1Api,
  type ObjectCache,
  PatchStrategy,
  setHeaderOptions,
  type V1PersistentVolume,
  type V1PersistentVolumeClaim,
  type V1StorageClass,
} from '@kubernetes/client-node';
import { quantityToScalar } from '@kubernetes/client-node/dist/util.js';
import type { Disks } from './disks.ts';

export const PROVISIONER = 'howdah.local/loop';
export const PROVISIONED_BY = 'pv.kubernetes.io/provisioned-by';
/** Keeps a volume's object until its disk is gone. */
export const FINALIZER = 'howdah.local/disk';

export const STRATEGIC_MERGE = setHeaderOptions('Content-Type', PatchStrategy.StrategicMergePatch);

export interface Context {
  readonly core: CoreV1Api;
  readonly disks: Disks;
  readonly classes: ObjectCache<V1StorageClass>;
  readonly volumes: ObjectCache<V1PersistentVolume>;
}

export function bytesOf(quantity: string | undefined): number {
  return Math.ceil(Number(quantityToScalar(quantity ?? '0')));
}

export function requestOf(claim: V1PersistentVolumeClaim): string {
  return claim.spec?.resources?.requests?.['storage'] ?? '0';
}

export function keyOf(claim: V1PersistentVolumeClaim): { name: string; namespace: string } {
  return { name: claim.metadata?.name ?? '', namespace: claim.metadata?.namespace ?? '' };
}

export function isOurs(volume: V1PersistentVolume): boolean {
  return volume.metadata?.annotations?.[PROVISIONED_BY] === PROVISIONER;
}
