import type { CommonCluster, CommonGroup } from '../../api/common/cluster.ts';
import { defaultsOf } from '../../api/common/defaults.ts';
import type { Resources } from '../../api/common/fields.ts';
import { digest, isRecord } from '../../lib/digest.ts';
import { mergeByName } from '../../lib/merge-by-name.ts';
import { amountOf, type Quantity } from '../../lib/quantity.ts';

/** Everything that a pod must restart for. */
export interface CommonIntent {
  image: string;
  resources: Resources;
  podTemplate: Record<string, unknown>;
  antiAffinity?: { required: boolean; topologyKey: string };
  priorityClass?: string;
  tolerations?: object[];
  imagePullSecrets?: object[];
}

export function inRegistry(image: string, registry: string): string {
  if (!registry) return image;
  // As in container runtimes, the first part is a host only if it looks like one.
  const path = image.replace(/^(localhost|[^/]*[.:][^/]*)\//, '');
  return `${registry.replace(/\/$/, '')}/${path}`;
}

function withoutEmpties(value: unknown): unknown {
  if (Array.isArray(value)) return value.length > 0 ? value.map(withoutEmpties) : undefined;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value)
    .map(([key, inner]) => [key, withoutEmpties(inner)])
    .filter(([, inner]) => inner !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The containers or init containers that a template names. */
export function containersIn(podTemplate: Record<string, unknown>, list: string): Record<string, unknown>[] {
  const containers = isRecord(podTemplate.spec) ? podTemplate.spec[list] : undefined;
  return Array.isArray(containers) ? containers.filter(isRecord) : [];
}

function effectiveResources(
  cluster: CommonCluster,
  { resources: given, podTemplate = {} }: CommonGroup,
  defaults: Resources,
): Resources {
  const fromTemplate = containersIn(podTemplate, 'containers').find(
    ({ name }) => name === cluster.engine.container,
  )?.resources;
  const resources = (withoutEmpties(mergeByName(given, fromTemplate)) ?? defaults) as Resources;
  const minimums: Record<string, Quantity | undefined> = cluster.settings.minimumLimits;
  const limits = Object.entries(resources.limits ?? {}).map(([name, limit]): [string, Quantity] => {
    const minimum = minimums[name] ?? 0;
    return [name, amountOf(limit) < amountOf(minimum) ? minimum : limit];
  });
  return { ...resources, limits: Object.fromEntries(limits) };
}

export function commonIntent(
  cluster: CommonCluster,
  group: CommonGroup,
  image: string,
  defaults: Resources,
): CommonIntent {
  const { spec, settings } = cluster;
  const { policy, topologyKey } = spec.antiAffinity;
  const [{ tolerations, imagePullSecrets }, template] = [defaultsOf(cluster), group.podTemplate?.spec];
  return {
    image: inRegistry(image, settings.imageRegistry),
    resources: effectiveResources(cluster, group, defaults),
    podTemplate: group.podTemplate ?? {},
    antiAffinity: policy === 'none' ? undefined : { required: policy === 'required', topologyKey },
    priorityClass: settings.defaultPriorityClass || undefined,
    tolerations: isRecord(template) && template.tolerations ? undefined : tolerations,
    imagePullSecrets,
  };
}

function amounts(quantities: Record<string, Quantity> = {}): Record<string, number> {
  return Object.fromEntries(Object.entries(quantities).map(([name, quantity]) => [name, amountOf(quantity)]));
}

/**
 * Pods restart when this changes, so it must stay the same across releases: it covers inputs alone, and leaves out
 * whatever is unset. A new input must be unset by default.
 */
export function templateHash(intent: CommonIntent): string {
  const { requests, limits } = intent.resources;
  return digest(withoutEmpties({ ...intent, resources: { requests: amounts(requests), limits: amounts(limits) } }));
}
