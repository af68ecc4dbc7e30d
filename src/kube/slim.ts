import { FIELD_MANAGER } from '../api/names.ts';
import type { Live, LiveObject } from '../api/objects.ts';

/** Drops the bulk that nothing reads, before an object is cached. */
export function slim(object: LiveObject): LiveObject {
  const { managedFields, ...metadata } = object.metadata;
  if (object.kind === 'Node') {
    const { spec, status } = object as Live<'Node'>;
    const conditions = status?.conditions
      ?.filter(({ type }) => type === 'Ready')
      .map(({ type, status }) => ({ type, status }));
    const { name, uid, resourceVersion, labels } = metadata;
    return { ...object, metadata: { name, uid, resourceVersion, labels }, spec, status: { conditions } };
  }
  if (!managedFields) return object;
  const ours = managedFields.find(({ manager, operation }) => manager === FIELD_MANAGER && operation === 'Apply');
  return { ...object, metadata, ownedFields: ours && JSON.stringify(ours.fieldsV1), appliedAt: ours?.time };
}
