import type { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { referenceTo } from '../../../api/common/objects.ts';
import type { PodMetadata } from '../../../builders/common/pod-template.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { Decision } from '../../cluster/types.ts';

type Strings = Record<string, string>;

function changes(live: Strings, wanted: Strings, formerKeys: string[] = []): Record<string, string | null> {
  const dropped = formerKeys.filter((key) => key in live && !(key in wanted));
  const differing = Object.entries(wanted).filter(([key, value]) => live[key] !== value);
  return { ...Object.fromEntries(dropped.map((key) => [key, null])), ...Object.fromEntries(differing) };
}

/** Inherited metadata reaches running pods in place, with no restart. */
export function inheritMetadata<I extends CommonInstance>(
  instances: I[],
  wantedBy: (group: I['group']) => PodMetadata,
): Decision<PatchMetadata>[] {
  return instances.flatMap(({ name, group, pod }): Decision<PatchMetadata>[] => {
    if (!pod || pod.terminating) return [];
    const wanted = wantedBy(group);
    const live = pod.object.metadata;
    const labelChanges = changes(live.labels ?? {}, wanted.labels, pod.inheritedKeys?.labels);
    const annotationChanges = changes(live.annotations ?? {}, wanted.annotations, pod.inheritedKeys?.annotations);
    if (Object.keys({ ...labelChanges, ...annotationChanges }).length === 0) return [];
    const target = referenceTo(pod.object);
    const command = {
      type: 'PatchMetadata' as const,
      subject: name,
      target,
      labels: labelChanges,
      annotations: annotationChanges,
    };
    return [{ reason: `Updating the metadata of ${live.name}`, command }];
  });
}
