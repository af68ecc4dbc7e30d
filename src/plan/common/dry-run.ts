import type { CommonResource } from '../../api/common/cluster.ts';
import type { Address } from '../../api/common/objects.ts';
import { collectionPath, type Connection, objectPath } from '../../kube/connection.ts';
import { isRecord } from '../../lib/digest.ts';

type Json = Record<string, unknown>;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The file, with a null for each field that the last file had and this one has not. */
function withRemovals(last: unknown, next: unknown): unknown {
  if (!isRecord(last) || !isRecord(next)) return next;
  const fields = Object.keys({ ...last, ...next });
  return Object.fromEntries(fields.map((key) => [key, key in next ? withRemovals(last[key], next[key]) : null]));
}

/** What the API server would store after `kubectl apply`, with its defaults and checks. Nothing is stored. */
export function dryRun(
  connection: Connection,
  address: Address,
  manifest: Json,
  live?: CommonResource,
): Promise<CommonResource> {
  const { labels, annotations } = manifest.metadata as { labels?: Json; annotations?: Json };
  const body = {
    ...manifest,
    status: undefined,
    metadata: {
      name: address.name,
      namespace: address.namespace,
      labels: labels ?? {},
      annotations: annotations ?? {},
    },
  };
  const query = { dryRun: 'All', fieldValidation: 'Strict' };
  if (!live)
    return connection.json({ method: 'POST', path: collectionPath(address.kind, address.namespace), query, body });

  const patch = { method: 'PATCH', path: objectPath(address) };
  const owner = live.metadata.managedFields?.find(
    ({ operation, fieldsV1 }) => operation === 'Apply' && 'f:spec' in (fieldsV1 ?? {}),
  )?.manager;
  // A cluster that is applied on the server, by kubectl or a GitOps tool, is planned as that owner would apply it.
  if (owner)
    return connection.json({
      ...patch,
      query: { ...query, fieldManager: owner, force: 'true' },
      contentType: 'application/apply-patch+yaml',
      body,
    });
  const last: unknown = JSON.parse(live.metadata.annotations?.[LAST_APPLIED] ?? '{}');
  const removals = withRemovals(last, JSON.parse(JSON.stringify(body))) as Json;
  // Whatever else the last file said of metadata is the server's to keep.
  const { labels: labelChanges, annotations: annotationChanges } = removals.metadata as Json;
  const changes = {
    spec: removals.spec,
    metadata: { labels: labelChanges, annotations: annotationChanges },
  };
  return connection.json({ ...patch, query, contentType: 'application/merge-patch+json', body: changes });
}
