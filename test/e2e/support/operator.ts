import { expect } from 'vitest';
import { eventually, get, kubectl, list, patch, remove, run } from './kube.ts';

export const SYSTEM = 'howdah-system';

/** The operator that `scripts/local up` installs leaves a cluster with this label to another. */
export const SHARD = 'howdah-test';

export async function scrape(pod, path = '/metrics') {
  const response = await fetch(`http://${pod.status.podIP}:8080${path}`, { signal: AbortSignal.timeout(5000) });
  return { status: response.status, text: await response.text() };
}

export async function logOf({ metadata }) {
  const text = await kubectl('-n', metadata.namespace, 'logs', metadata.name);
  return text.split('\n').map((line) => JSON.parse(line));
}

/** An installation of the chart. */
export class Operator {
  #base;

  constructor(namespace) {
    this.namespace = namespace;
  }

  /** A second one, for the clusters of `watched` that are labelled for it. `configure` installs it. */
  static async secondFor(watched) {
    const operator = new Operator(`${watched}-operator`);
    const { image, settings } = JSON.parse(await systemOperator.values());
    operator.#base = {
      image,
      crds: { install: false },
      settings: { ...settings, namespaces: [watched], clusterLabels: { [SHARD]: watched } },
    };
    return operator;
  }

  helm = (args, input) => run('helm', ['--namespace', this.namespace, ...args], input);

  values = () => this.helm(['get', 'values', 'howdah', '--output', 'json']);

  pods = () => list('Pod', this.namespace, 'app.kubernetes.io/name=howdah');

  async leader() {
    const holder = (await get('Lease', this.namespace, 'howdah')).spec.holderIdentity;
    return (await this.pods()).find(({ metadata }) => holder?.startsWith(`${metadata.name}_`));
  }

  /** The clusters that each replica runs, by its pod's name. */
  async shares() {
    const shareOf = async (pod) => {
      const named = (await scrape(pod)).text.matchAll(/^howdah_cluster_state\{.*pgcluster="([^"]+)"/gm);
      return [pod.metadata.name, [...new Set([...named].map(([, name]) => name))]];
    };
    return Object.fromEntries(await Promise.all((await this.pods()).map(shareOf)));
  }

  async log() {
    return logOf(await this.leader());
  }

  /** Waits until it has that many replicas, all of the latest template, and one of them leads. */
  settled(replicas = 1) {
    return eventually(async () => {
      const { metadata, status } = await get('Deployment', this.namespace, 'howdah');
      expect(status.observedGeneration).toBe(metadata.generation);
      expect([status.updatedReplicas ?? 0, status.readyReplicas ?? 0]).toEqual([replicas, replicas]);
      const pods = await this.pods();
      expect(pods.map((pod) => pod.metadata.deletionTimestamp)).toEqual(Array(replicas).fill(undefined));
      const isShared = (await get('Lease', this.namespace, 'howdah'))?.spec.holderIdentity === 'shared';
      const leaders = isShared || replicas === 0 ? pods : [await this.leader()];
      for (const pod of leaders) expect((await scrape(pod)).text).toContain('howdah_leader 1');
    });
  }

  async scale(replicas) {
    await patch('Deployment', this.namespace, 'howdah', { spec: { replicas } });
    await this.settled(replicas);
  }

  async restart() {
    for (const { metadata } of await this.pods()) await remove('Pod', this.namespace, metadata.name);
    await this.settled();
  }

  /** Gives a second installation these values, in place of the last that it was given. */
  async configure(values = {}) {
    const all = { ...this.#base, ...values, settings: { ...this.#base.settings, ...values.settings } };
    const options = ['--install', '--create-namespace', '--force-conflicts', '--values', '-'];
    await this.helm(['upgrade', 'howdah', 'charts/howdah', ...options], JSON.stringify(all));
    await this.settled(values.replicas);
  }

  uninstall() {
    return this.helm(['uninstall', 'howdah', '--ignore-not-found']);
  }

  /** Installs the working tree's chart with the values, whatever is there now. */
  async reinstall(values) {
    const options = ['--install', '--reset-values', '--take-ownership', '--force-conflicts', '--values', '-'];
    await this.helm(['upgrade', 'howdah', 'charts/howdah', ...options], values);
    await this.settled();
  }
}

/** It runs the clusters of all tests, so only a test that runs alone may disturb it. */
export const systemOperator = new Operator(SYSTEM);
