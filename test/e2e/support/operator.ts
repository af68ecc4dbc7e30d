import { expect } from 'vitest';
import { api, eventually, get, kubectl, list, run } from './kube.ts';

export const SYSTEM = 'howdah-system';

export const operatorPods = () => list('Pod', SYSTEM, 'app.kubernetes.io/name=howdah');

export async function leaderPod() {
  const holder = (await get('Lease', SYSTEM, 'howdah')).spec.holderIdentity;
  return (await operatorPods()).find(({ metadata }) => holder?.startsWith(`${metadata.name}_`));
}

export async function scrape(pod, path = '/metrics') {
  const response = await fetch(`http://${pod.status.podIP}:8080${path}`, { signal: AbortSignal.timeout(5000) });
  return { status: response.status, text: await response.text() };
}

async function settled(replicas) {
  await eventually(async () => {
    const deployment = await api.json({ path: `/apis/apps/v1/namespaces/${SYSTEM}/deployments/howdah` });
    expect(deployment.status.observedGeneration).toBe(deployment.metadata.generation);
    expect([deployment.status.updatedReplicas ?? 0, deployment.status.readyReplicas ?? 0]).toEqual([
      replicas,
      replicas,
    ]);
    expect(await operatorPods()).toHaveLength(replicas);
    if (replicas > 0) expect((await scrape(await leaderPod())).text).toContain('howdah_leader 1');
  });
}

export async function scaleOperator(replicas) {
  await kubectl('-n', SYSTEM, 'scale', 'deployment/howdah', `--replicas=${replicas}`);
  await settled(replicas);
}

export async function restartOperator() {
  await kubectl('-n', SYSTEM, 'delete', 'pod', '-l', 'app.kubernetes.io/name=howdah');
  await settled(1);
}

/** Changes the chart's values, and returns what undoes that. */
export async function upgradeOperator(values) {
  const before = await run('helm', ['-n', SYSTEM, 'get', 'values', 'howdah', '-o', 'json']);
  const upgrade = async (mode, text) => {
    await run('helm', ['-n', SYSTEM, 'upgrade', 'howdah', 'charts/howdah', mode, '--force-conflicts', '-f', '-'], text);
    await settled(1);
  };
  await upgrade('--reuse-values', JSON.stringify(values));
  return () => upgrade('--reset-values', before);
}

export async function operatorLog() {
  const text = await kubectl('-n', SYSTEM, 'logs', (await leaderPod()).metadata.name);
  return text.split('\n').map((line) => JSON.parse(line));
}
