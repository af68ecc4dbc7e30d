import type { V1NodeSelectorRequirement, V1PodSpec } from '@kubernetes/client-node';
import type { Instance, Observation } from '../../../observe/postgres/observation.ts';

function meets(labels: Record<string, string>, { key, operator, values = [] }: V1NodeSelectorRequirement): boolean {
  const value = labels[key];
  if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
  if (operator === 'Gt' || operator === 'Lt')
    return (Number(value) - Number(values[0])) * (operator === 'Gt' ? 1 : -1) > 0;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

/**
 * Whether the template rules out the node that the volume was made for. With other instances to serve, the scheduler
 * is simply asked. A lone one would be down by the time that it answered.
 */
export function excludesItsNode({ platform }: Observation, { volume, pod, group }: Instance): boolean {
  const labels = platform.nodes.get(volume?.node ?? '')?.metadata.labels;
  if (!labels || pod?.node !== volume?.node) return false;
  const { nodeSelector, affinity } = (group.podTemplate?.spec ?? {}) as V1PodSpec;
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const isSelected = Object.entries(nodeSelector ?? {}).every(([key, value]) => labels[key] === value);
  const hasAffinity =
    !Array.isArray(terms) ||
    terms.some(({ matchExpressions = [] }) => matchExpressions.every((each) => meets(labels, each)));
  return !isSelected || !hasAffinity;
}

/** The scheduler found a node that would do, were it not for the volume. */
export function strandedVolume(
  { platform }: Observation,
  { volume, pod }: Instance,
  isCurrent: boolean,
): string | undefined {
  const said = pod?.problem?.cause === 'Unschedulable' ? pod.problem.message : '';
  if (!volume?.node || !/volume.*node affinity/i.test(said)) return undefined;
  const node = platform.nodes.get(volume.node);
  if (!node) return `its volume was on the node ${volume.node}, which is gone`;
  // A node that is cordoned, tainted or down comes back, and the volume with it.
  const isUsable =
    !node.spec?.unschedulable && !node.spec?.taints?.some(({ key }) => key.startsWith('node.kubernetes.io/'));
  const isPlacement = /Pod's node affinity|pod (anti-)?affinity|topology spread/.test(said);
  return isUsable && isPlacement && isCurrent ? 'its volume cannot follow it to where it must run' : undefined;
}
