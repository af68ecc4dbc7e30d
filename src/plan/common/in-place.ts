import type { Command } from '../../actors/common/actor.ts';
import type { EnsureService } from '../../actors/common/ensure-service.ts';
import type { RemoveResource } from '../../actors/common/remove-resource.ts';
import type { ResizePVC } from '../../actors/common/resize-pvc.ts';
import type { Live, Manifest } from '../../api/common/objects.ts';
import { canonical } from '../../lib/digest.ts';
import { describeBytes } from '../../lib/quantity.ts';
import type { CommonRule, Decision } from '../../machines/cluster/types.ts';
import { growthOf } from '../../machines/common/volumes/size.ts';
import { childOf, type CommonObservation } from '../../observe/common/observation.ts';
import { withInstance } from './effects.ts';
import type { Plan } from './plan.ts';

function ask<C extends Command, O extends CommonObservation>(rules: CommonRule<C, O>[], observation: O): Decision<C>[] {
  return rules.flatMap(
    (rule) => rule(observation, { observation, state: 'Running', decisions: {}, backoffs: {} }) ?? [],
  );
}

function reroutes(observation: CommonObservation, manifest: Manifest): string | undefined {
  const live = childOf(observation, 'Service', manifest.metadata.name)?.spec;
  const next = (manifest as Live<'Service'>).spec;
  if (!live || !next) return undefined;
  const ports = next.ports?.map(({ port }) => port) ?? [];
  if (live.ports?.some(({ port }) => !ports.includes(port)))
    return `new connections must use port ${ports.join(' or ')}`;
  if (canonical(live.selector) !== canonical(next.selector)) return 'new connections reach other instances';
  const access = (spec: typeof live): string =>
    canonical([spec.type, spec.clusterIP === 'None', spec.loadBalancerSourceRanges]);
  const movesNodePort = next.ports?.some(
    ({ nodePort }) => nodePort && !live.ports?.some((old) => old.nodePort === nodePort),
  );
  return access(live) !== access(next) || movesNodePort ? 'its address, or who may reach it, may change' : undefined;
}

export function planChildren<O extends CommonObservation>(
  plan: Plan,
  observation: O,
  services: CommonRule<EnsureService | RemoveResource, O>,
  otherRules: CommonRule<Command, O>[],
): void {
  for (const { reason, command } of ask([services], observation)) {
    const clients = command?.type === 'EnsureService' ? reroutes(observation, command.manifest) : 'it stops answering';
    plan.steps.push({ action: 'apply', description: reason.replace(/^(\w+)ing/, '$1e'), clients });
  }
  const others = ask(otherRules, observation).length;
  if (others > 0)
    plan.steps.push({
      action: 'apply',
      description: `Update ${others} other ${others === 1 ? 'object' : 'objects'} in place`,
    });
}

export function planGrowth<O extends CommonObservation>(
  plan: Plan,
  observation: O,
  resize: CommonRule<ResizePVC, O>,
): O {
  const decisions = ask([resize], observation);
  plan.refusals.push(...decisions.filter(({ problem }) => problem).map(({ reason }) => reason));
  let after = observation;
  for (const instance of observation.instances) {
    const { name, volume } = instance;
    const bytes =
      volume && decisions.some(({ command }) => command?.subject === volume.name)
        ? growthOf(instance, volume)
        : undefined;
    if (!volume || !bytes) continue;
    plan.steps.push({
      action: 'resize',
      instance: name,
      description: `Grow the volume ${volume.name} to ${describeBytes(bytes)}`,
    });
    after = withInstance(after, { ...instance, volume: { ...volume, requestedBytes: bytes, capacityBytes: bytes } });
  }
  if (after !== observation)
    plan.notes.push('If this storage only grows when it is mounted again, a rolling update follows.');
  return after;
}
