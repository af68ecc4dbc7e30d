import { expect } from 'vitest';
import { eventually, get, kubectl, local, patch } from './kube.ts';

/** The node that tests break, one at a time. Its taint keeps every other test's pods off it. */
export const SPARE_NODE = 'n4';
const SPARE_TAINT = 'howdah.local/spare';

/** For a pod's spec. With a required anti-affinity, exactly one of the pods is on the spare node. */
export const PREFERS_SPARE_NODE = {
  tolerations: [{ key: SPARE_TAINT, operator: 'Exists' }],
  affinity: {
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [
        { weight: 100, preference: { matchFields: [{ key: 'metadata.name', operator: 'In', values: [SPARE_NODE] }] } },
      ],
    },
  },
};

/** For a cluster's spec. */
export const ONE_ON_SPARE_NODE = { antiAffinity: { policy: 'required' }, podTemplate: { spec: PREFERS_SPARE_NODE } };

export async function instanceOnSpareNode(db) {
  const pods = (await db.children('Pod')).filter(({ spec }) => spec.nodeName === SPARE_NODE);
  expect(pods).toHaveLength(1);
  return pods[0].metadata.labels['howdah.dev/instance'];
}

/** Gives the primary, and one replica. */
export async function putPrimaryOnSpareNode(db) {
  const [{ primary }, instance] = [await db.ready(), await instanceOnSpareNode(db)];
  if (primary !== instance) expect(await db.operate({ type: 'Switchover', instance })).toMatch(/^Succeeded/);
  await db.shows({ Ready: 'True', Redundant: 'True', primary: instance });
  return db.pair();
}

export function nodeIsReady(node) {
  return eventually(async () => {
    const { spec, status } = await get('Node', undefined, node);
    expect(status.conditions.find(({ type }) => type === 'Ready').status).toBe('True');
    expect((spec.taints ?? []).filter(({ key }) => key !== SPARE_TAINT)).toEqual([]);
    // Its Ready may be from before the fault.
    expect(await kubectl('get', '--raw', `/api/v1/nodes/${node}/proxy/healthz`, '--request-timeout=3s')).toBe('ok');
  });
}

/** Runs `during` with the spare node cut off or powered off, and mends it whatever happens. */
export async function withBrokenNode(fault, during) {
  await local(fault, SPARE_NODE);
  try {
    await during();
  } finally {
    await local(fault === 'cut' ? 'heal' : 'power-on', SPARE_NODE);
    await nodeIsReady(SPARE_NODE);
  }
}

/** Gives what puts Patroni's records back as they are now. */
export async function saveRecords({ namespace, name }) {
  const saved = await Promise.all(
    ['leader', 'sync'].map((key) => get('ConfigMap', namespace, `${name}.patroni-${key}`)),
  );
  return async () => {
    for (const { metadata } of saved)
      await patch('ConfigMap', namespace, metadata.name, { metadata: { annotations: metadata.annotations } });
  };
}

/** A shell line that leaves so many KiB of /data free. It refuses a large disk, which would be the machine's own. */
export const fillDataDisk = (leftKiB) =>
  '(($(df --output=size /data | tail -1) <= 8 * 2 ** 20)) && ' +
  `fallocate -l $(($(df --output=avail /data | tail -1) - ${leftKiB}))K /data/filler`;
