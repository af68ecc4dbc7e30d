import type { V1NodeSelectorRequirement, V1NodeSelectorTerm, V1PodSpec } from '@kubernetes/client-node';
import type { Live } from '../../../api/common/objects.ts';
import type { CommonInstance } from '../../../observe/common/instance.ts';
import type { CommonObservation } from '../../../observe/common/observation.ts';

// A claim only names the node that its first pod was on. Where the volume can be used, its PersistentVolume says.

function meets(labels: Record<string, string>, { key, operator, values = [] }: V1NodeSelectorRequirement): boolean {
  const value = labels[key];
  if (operator === 'Exists' || operator === 'DoesNotExist') return (value !== undefined) === (operator === 'Exists');
  if (operator === 'Gt' || operator === 'Lt')
    return (Number(value) - Number(values[0])) * (operator === 'Gt' ? 1 : -1) > 0;
  return (value !== undefined && values.includes(value)) === (operator === 'In');
}

const requirementsOf = ({
  matchExpressions = [],
  matchFields = [],
}: V1NodeSelectorTerm): V1NodeSelectorRequirement[] => [...matchExpressions, ...matchFields];

/** Only requirements on the keys that `counts` picks are held against it. */
function fitsOne(
  { metadata }: Live<'Node'>,
  terms: V1NodeSelectorTerm[],
  counts = (_key: string): boolean => true,
): boolean {
  const marks = { ...metadata.labels, 'metadata.name': metadata.name };
  return terms.some((term) => requirementsOf(term).every((each) => !counts(each.key) || meets(marks, each)));
}

interface Topology {
  /** Those of today's nodes that can use the volume. */
  nodes: Live<'Node'>[];
  /** It is on one node's own disk, and not in a zone, where a node may yet be added. */
  isLocal: boolean;
  /** Whether any node that can ever use the volume has the same value for this label. */
  isFixed: (key: string) => boolean;
}

function topologyOf({ platform }: CommonObservation, { volume }: CommonInstance): Topology | undefined {
  const name = (volume?.object as Live<'PersistentVolumeClaim'> | undefined)?.spec?.volumeName;
  const terms = platform.persistentVolumes.get(name ?? '')?.spec?.nodeAffinity?.required?.nodeSelectorTerms;
  if (!terms) return undefined;
  const requirements = terms.flatMap(requirementsOf);
  const namesOneNode = ({ key, operator, values = [] }: V1NodeSelectorRequirement): boolean =>
    operator === 'In' &&
    values.length === 1 &&
    (values[0] === volume?.node || /[/.](hostname|name|node|nodename)$/.test(key));
  const isLocal = terms.length === 1 && requirements.some(namesOneNode);
  const isInOneZone = terms.length === 1 && requirements.every(({ values = [] }) => values.length === 1);
  return {
    nodes: [...platform.nodes.values()].filter((node) => fitsOne(node, terms)),
    isLocal,
    isFixed: (key) =>
      isLocal ||
      (isInOneZone && (key.startsWith('topology.kubernetes.io/') || requirements.some((each) => each.key === key))),
  };
}

/**
 * Whether the template rules out every node that the volume could ever be used on. With other instances to serve, the
 * scheduler is asked too. A lone one would be down by the time that it answered.
 */
export function excludesItsVolume(observation: CommonObservation, instance: CommonInstance): boolean {
  const { nodes = [], isFixed } = topologyOf(observation, instance) ?? {};
  const { nodeSelector, affinity } = (instance.group.podTemplate?.spec ?? {}) as V1PodSpec;
  const selected = Object.entries(nodeSelector ?? {}).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms;
  const isAllowed = (node: Live<'Node'>): boolean =>
    fitsOne(node, [{ matchExpressions: selected }], isFixed) &&
    (!Array.isArray(terms) || fitsOne(node, terms, isFixed));
  return nodes.length > 0 && !nodes.some(isAllowed);
}

/** Instances must be in different zones, and another runs in that of its volume. */
function isZoneTaken(
  { cluster, instances }: CommonObservation,
  instance: CommonInstance,
  { nodes, isFixed }: Topology,
): boolean {
  const { policy, topologyKey } = cluster.spec.antiAffinity;
  const isThere = ({ group, pod }: CommonInstance): boolean =>
    group.name === instance.group.name && nodes.some(({ metadata }) => metadata.name === pod?.node);
  return policy === 'required' && isFixed(topologyKey) && instances.some(isThere);
}

/** Why its pod will never be scheduled beside its volume. One that is only Pending keeps its volume. */
export function strandedVolume(
  observation: CommonObservation,
  instance: CommonInstance,
  isCurrent: boolean,
): string | undefined {
  const { volume, pod } = instance;
  const said = pod?.problem?.cause === 'Unschedulable' ? pod.problem.message : '';
  const topology = /volume.*node affinity/i.test(said) ? topologyOf(observation, instance) : undefined;
  if (!topology) return undefined;
  const [node] = topology.nodes;
  if (!node)
    return topology.isLocal
      ? `its volume was on the node ${volume?.node ?? 'that it names'}, which is gone`
      : undefined;
  // A node that is cordoned, tainted or down comes back, and the volume with it.
  const isUsable =
    !node.spec?.unschedulable && !node.spec?.taints?.some(({ key }) => key.startsWith('node.kubernetes.io/'));
  const isRuledOut = topology.isLocal
    ? isUsable && /Pod's node affinity|pod (anti-)?affinity|topology spread/.test(said)
    : excludesItsVolume(observation, instance) || isZoneTaken(observation, instance, topology);
  return isRuledOut && isCurrent ? 'its volume cannot follow it to where it must run' : undefined;
}
