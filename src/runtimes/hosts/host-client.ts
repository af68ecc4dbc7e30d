import { randomUUID } from 'node:crypto';
import type { KubeEvent } from '../../api/common/events.ts';
import { annotations, labels } from '../../api/common/names.ts';
import {
  type Address,
  dataClaimOf,
  type Kind,
  type Live,
  type LiveObject,
  type Manifest,
  type Reference,
} from '../../api/common/objects.ts';
import { holdsData, hostOf, instanceOn } from '../../api/postgres/admitted-hosts.ts';
import type { HostedCluster } from '../../api/postgres/host-names.ts';
import { names } from '../../api/postgres/names.ts';
import { podContainer } from '../../builders/postgres/hosts/containers.ts';
import type { Client, Kube } from '../../kube/client.ts';
import { ApiError } from '../../kube/connection.ts';
import { digest } from '../../lib/digest.ts';
import { mergeByName } from '../../lib/merge-by-name.ts';
import { timestamp } from '../../lib/time.ts';
import type { EtcdState, HostFacts } from '../../observe/postgres/host-report.ts';
import type { Runtime } from '../runtime.ts';
import type { HostConnection } from './connection.ts';
import { writeEtcd } from './etcd.ts';
import { instanceOfClaim } from './objects.ts';
import { PULLING, recordScript, removeWorkloadScript, runScript, stopScript } from './scripts.ts';
import { etcdWrites, storeKeyOf } from './store.ts';
import type { HostWatcher } from './watcher.ts';

const isOnHosts = (kind: Kind): boolean => ['StatefulSet', 'PersistentVolumeClaim', 'Pod'].includes(kind);

type Changes = Parameters<Client['patch']>[1];

/** What a client needs of its runtime. */
interface Hosts extends Pick<Runtime, 'report'> {
  cluster: HostedCluster;
  etcd?: EtcdState;
  withStore<T extends LiveObject>(object: T): T;
  placeOf(kind: string, name: string): string | undefined;
  watcher(address?: string): HostWatcher;
  change(address: string | undefined, lines: string, signal: AbortSignal): Promise<string>;
  onEtcd(work: (connection: HostConnection) => Promise<unknown>): Promise<void>;
}

/** Takes workloads, claims and pods to hosts, Patroni's state to etcd, and the rest to Kubernetes. */
export class HostClient implements Kube {
  readonly #hosts: Hosts;
  readonly #kube: Client;

  constructor(hosts: Hosts, kube: Client) {
    this.#hosts = hosts;
    this.#kube = kube;
  }

  serves = (kind: Kind): Promise<boolean> => this.#kube.serves(kind);
  permit = (): AbortSignal => this.#kube.permit();
  /** Kubernetes knows nothing of what is on hosts. */
  warningsAbout = (): Promise<KubeEvent[]> => Promise.resolve([]);
  create = (manifest: Manifest): Promise<LiveObject> => this.#kube.create(manifest);
  rehearse = (manifest: Manifest): Promise<void> => this.#kube.rehearse(manifest);
  patchStatus = (target: Reference, changes: object): Promise<LiveObject> => this.#kube.patchStatus(target, changes);
  postEvent = (about: LiveObject, event: KubeEvent): Promise<void> => this.#kube.postEvent(about, event);

  async get<K extends Kind>(address: Address<K>): Promise<Live<K> | undefined> {
    if (isOnHosts(address.kind)) return this.#find(address) as Live<K> | undefined;
    const live = await this.#kube.get(address);
    if (!live || !storeKeyOf(this.#hosts.cluster, address) || !this.#hosts.etcd)
      return live && this.#hosts.withStore(live);
    await this.#hosts.onEtcd(async () => undefined);
    return this.#hosts.withStore(live);
  }

  async apply(manifest: Manifest, over?: Reference): Promise<LiveObject> {
    const { kind, metadata } = manifest;
    if (!isOnHosts(kind)) return this.#kube.apply(manifest, over);
    const before = this.#find({ kind, name: metadata.name }, over);
    const place = this.#hosts.placeOf(kind, metadata.name) ?? this.#placeFor(manifest);
    const uid = before?.metadata.uid ?? randomUUID();
    const object = { ...manifest, metadata: { ...metadata, uid, resourceVersion: digest(manifest) } };
    if (kind !== 'Pod') await this.#change(place, recordScript(object, kind === 'PersistentVolumeClaim' && !before));
    else if (!before) {
      const said = await this.#change(
        place,
        runScript(this.#hosts.cluster, podContainer(this.#hosts.cluster, manifest, place)),
      );
      if (said.includes(PULLING)) throw new ApiError(409, `${place} is pulling the image`);
    }
    return object;
  }

  async patch(target: Reference, changes: Changes): Promise<LiveObject> {
    const key = storeKeyOf(this.#hosts.cluster, target);
    const { annotations: marks } = (changes.metadata ?? {}) as { annotations?: Record<string, string | null> };
    if (key && marks) {
      const signal = this.#kube.permit();
      await this.#hosts.onEtcd(async (connection) => {
        for (const write of etcdWrites(key, marks)) await writeEtcd(this.#hosts.cluster, connection, write, signal);
      });
      return (await this.#kube.get(target)) as LiveObject;
    }
    if (!isOnHosts(target.kind)) return this.#kube.patch(target, changes);
    const live = this.#find(target, target);
    if (!live) throw new ApiError(404, `${target.name} is gone`);
    // A container's metadata follows the spec by itself.
    if (target.kind === 'Pod') return live;
    // As in Kubernetes, it is then no longer what was applied.
    const edited = mergeByName(mergeByName(this.#record(live), changes), {
      metadata: { annotations: { [annotations.appliedHash]: null } },
    }) as LiveObject;
    await this.#change(this.#hosts.placeOf(target.kind, target.name), recordScript(edited));
    return edited;
  }

  async remove(target: Reference): Promise<void> {
    const { kind, name } = target;
    if (!isOnHosts(kind)) return this.#kube.remove(target);
    const [live, place] = [this.#find(target, target), this.#hosts.placeOf(kind, name)];
    if (!live) return;
    await this.#change(place, this.#removal(live, place));
  }

  #removal(live: LiveObject, place?: string): string {
    const { kind, metadata } = live;
    if (kind === 'StatefulSet') return removeWorkloadScript(metadata.name);
    if (kind === 'Pod')
      return this.#facts(place)?.containers.some(({ id }) => id === metadata.uid) ? stopScript(metadata.uid) : '';
    // A claim goes once no container has it.
    return recordScript(
      mergeByName(this.#record(live), { metadata: { deletionTimestamp: timestamp(Date.now()) } }) as LiveObject,
    );
  }

  #change(place: string | undefined, lines: string): Promise<string> {
    return this.#hosts.change(place, lines, this.#kube.permit());
  }

  #facts(place?: string): HostFacts | undefined {
    return place ? this.#hosts.watcher(place).report.facts : undefined;
  }

  #find({ kind, name }: Address, expected?: Reference): LiveObject | undefined {
    const { objects } = this.#hosts.report(this.#hosts.cluster, [], Date.now());
    const live = objects.find((object) => object.kind === kind && object.metadata.name === name);
    if (live && expected && live.metadata.uid !== expected.uid) throw new ApiError(409, `${name} has been replaced`);
    return live;
  }

  /** Without what was added to it when it was reported. */
  #record({ apiVersion, kind, metadata, spec }: LiveObject): LiveObject {
    return { apiVersion, kind, metadata, spec };
  }

  #placeFor({ kind, metadata, spec }: Manifest): string {
    const { cluster, etcd } = this.#hosts;
    const claim = kind === 'Pod' ? dataClaimOf(spec as never) : undefined;
    const own = hostOf(cluster, instanceOfClaim(metadata.name))?.address;
    // A drill is best kept off the primary's disk.
    const leads = (instance: string): number => Number(etcd?.keys.leader === names.pod(instance));
    const [spare] = (cluster.status.hosts ?? [])
      .filter((host) => holdsData(host) && this.#facts(host.address))
      .sort((a, b) => leads(instanceOn(cluster, a)) - leads(instanceOn(cluster, b)));
    const place = claim ? this.#hosts.placeOf('PersistentVolumeClaim', claim) : own;
    const found = place ?? (metadata.labels?.[labels.scratch] && spare?.address);
    if (!found) throw new ApiError(422, `there is no host for ${metadata.name}`);
    return found;
  }
}
