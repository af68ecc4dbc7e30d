import type { V1PodSpec } from '@kubernetes/client-node';
import { FIELD_MANAGER } from '../api/common/names.ts';
import { type Kind, type Live, type LiveObject, onlyClaims, type Plain } from '../api/common/objects.ts';
import { interned } from './intern.ts';

// What rules read of the bulky kinds. A rule that needs another field adds it here.

function node(object: LiveObject): LiveObject {
  const { name, uid, resourceVersion, labels } = object.metadata;
  return { ...object, metadata: { name, uid, resourceVersion, labels }, status: undefined };
}

function persistentVolume(object: LiveObject): LiveObject {
  const { apiVersion, kind, metadata, spec } = object as Live<'PersistentVolume'>;
  const { name, uid, resourceVersion } = metadata;
  return { apiVersion, kind, metadata: { name, uid, resourceVersion }, spec: { nodeAffinity: spec?.nodeAffinity } };
}

function placement(spec?: Plain<V1PodSpec>): object {
  const initContainers = spec?.initContainers?.map(({ name }) => ({ name }));
  return { nodeName: spec?.nodeName, volumes: onlyClaims(spec?.volumes), initContainers };
}

function pod(object: LiveObject): LiveObject {
  const { spec, status } = object as Live<'Pod'>;
  const conditions = status?.conditions?.filter(({ type }) => type === 'Ready' || type === 'PodScheduled');
  const containerStatuses = status?.containerStatuses?.map(({ name, state, lastState, restartCount }) => ({
    name,
    state,
    lastState,
    restartCount,
  }));
  return { ...object, spec: placement(spec), status: { ...status, conditions, containerStatuses } };
}

function statefulSet(object: LiveObject): LiveObject {
  const { replicas, template } = (object as Live<'StatefulSet'>).spec ?? {};
  return { ...object, spec: { replicas, template: { metadata: template?.metadata, spec: placement(template?.spec) } } };
}

const trimmers: Partial<Record<Kind, (object: LiveObject) => LiveObject>> = {
  Node: node,
  PersistentVolume: persistentVolume,
  Pod: pod,
  StatefulSet: statefulSet,
};

/** Drops the bulk that nothing reads, before an object is cached. */
export function slim(whole: LiveObject): LiveObject {
  const object = trimmers[whole.kind]?.(whole) ?? whole;
  const { managedFields, ...metadata } = object.metadata;
  if (!managedFields) return object;
  const ours = managedFields.find(({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Apply');
  return { ...object, metadata, ownedFields: ours && interned(JSON.stringify(ours.fieldsV1)), appliedAt: ours?.time };
}
