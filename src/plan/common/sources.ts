import type { CommonResource, EngineNames } from '../../api/common/cluster.ts';
import { type Address, CHILD_KINDS, type Live } from '../../api/common/objects.ts';
import { Connection, hasStatus } from '../../kube/connection.ts';
import { getObject, listObjects } from '../../kube/read.ts';
import { slim } from '../../kube/slim.ts';
import { isRecord } from '../../lib/digest.ts';
import type { CommonObservation, Platform } from '../../observe/common/observation.ts';
import type { CommonSources } from '../../observe/common/observe.ts';
import { dryRun } from './dry-run.ts';
import type { PlanContext } from './plan.ts';

export const EXEC_DEADLINE_MS = 120_000;

/** Only if the template says where pods may run, since few users may read these. */
export async function persistentVolumesOf(
  connection: Connection,
  { instances }: CommonObservation,
): Promise<Platform['persistentVolumes']> {
  const placed = instances.filter(({ group }) =>
    /"node(Selector|Affinity)"/.test(JSON.stringify(group.podTemplate ?? {})),
  );
  const found = await Promise.all(
    placed
      .flatMap(({ volume }) => (volume?.object as Live<'PersistentVolumeClaim'> | undefined)?.spec?.volumeName ?? [])
      .map((name) =>
        getObject(connection, { kind: 'PersistentVolume', name }).catch((error: unknown) => {
          if (!hasStatus(error, 403)) throw error;
        }),
      ),
  );
  return new Map(found.flatMap((each) => (each ? [[each.metadata.name, each]] : [])));
}

/** The cluster as it would be after applying, and as it is. It reads no Secret. */
export async function readSources(
  { label }: EngineNames,
  address: Address,
  manifest: Record<string, unknown>,
  { connection, settings, beside }: PlanContext,
): Promise<{ live?: CommonResource; sources: CommonSources }> {
  const { name, namespace = '' } = address;
  const live = (await getObject(connection, address)) as CommonResource | undefined;
  const inFile = <K extends 'StorageClass'>(kind: K | 'Namespace'): Live<K>[] =>
    beside.filter((each) => each.kind === kind && isRecord(each.metadata)) as Live<K>[];
  const kinds = CHILD_KINDS.filter((kind) => kind !== 'Secret');
  const [resource, nodes, classes, ...children] = await Promise.all([
    dryRun(connection, address, manifest, live).catch((error: unknown) => {
      // The API server cannot try a cluster in a namespace that the same file has yet to make.
      if (live || !hasStatus(error, 404) || inFile('Namespace').every(({ metadata }) => metadata.name !== namespace))
        throw error;
      return {
        ...manifest,
        metadata: { ...(manifest.metadata as object), name, namespace, uid: 'new' },
      } as CommonResource;
    }),
    listObjects(connection, 'Node'),
    listObjects(connection, 'StorageClass'),
    ...kinds.map((kind) => listObjects(connection, kind, namespace, `${label}=${name}`)),
  ]);
  const platform = {
    persistentVolumes: new Map(),
    nodes: new Map(nodes.map((node) => [node.metadata.name, node])),
    storageClasses: new Map([...classes, ...inFile('StorageClass')].map((each) => [each.metadata.name, each])),
  };
  return { live, sources: { resource, objects: children.flat().map(slim), platform, settings, now: Date.now() } };
}
