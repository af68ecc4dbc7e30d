import { expect } from 'vitest';
import { eventually, get, kubectl, local } from './kube.ts';
import { leaderPod, restartOperator } from './operator.ts';

/** By a taint, since a cordon would also have primaries leave the node. */
export async function keepingPodsOff(node, during) {
  await kubectl('taint', 'node', node, 'example.org/test=:NoSchedule');
  try {
    await during();
  } finally {
    await kubectl('taint', 'node', node, 'example.org/test-');
  }
}

/** Keeps the operator off a node that a test is about to break, so that "with the operator up" is true. */
export async function moveOperatorOff(node) {
  if ((await leaderPod())?.spec.nodeName !== node) return;
  await keepingPodsOff(node, restartOperator);
}

export function nodeIsReady(node) {
  return eventually(async () => {
    const { spec, status } = await get('Node', undefined, node);
    expect(status.conditions.find(({ type }) => type === 'Ready').status).toBe('True');
    expect(spec.taints ?? []).toEqual([]);
    // Its Ready may be from before the fault.
    expect(await kubectl('get', '--raw', `/api/v1/nodes/${node}/proxy/healthz`, '--request-timeout=3s')).toBe('ok');
  });
}

/** Runs `during` with the node cut off or powered off, and mends it whatever happens. */
export async function withBrokenNode(node, fault, during) {
  await local(fault, node);
  try {
    await during();
  } finally {
    await local(fault === 'cut' ? 'heal' : 'power-on', node);
    await nodeIsReady(node);
  }
}
