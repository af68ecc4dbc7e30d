import { ApiServer } from './api-server.ts';
import { Client } from './client.ts';
import { controllers, ZONE } from './kubernetes.ts';
import { Repository } from './repository.ts';
import { SECOND } from './time.ts';

/** Everything but the operator, for one cluster. */
export class World {
  /** The server that an import follows. */
  source = { isOpen: true, hasSlots: false };
  /** The cluster's name. */
  name = 'db';
  api = new ApiServer();
  /** By their claim's UID. */
  volumes = new Map();
  /** By their pod's name. */
  containers = new Map();
  repository = new Repository(this);
  client = new Client(this);
  /** The last record of each segment that `pg_switch_wal` closed. */
  closedSegments = new Map();
  promotions = 0;
  /** The names of the pods that a fault has deleted. */
  evicted = new Set();
  /** How far the clocks of the members are off. */
  skewMs = 0;
  /** Nothing moves any more, but the lock is renewed. */
  isStuck = false;
  #systemIDs = 0;
  #troubles = new Map();

  constructor(random, trace) {
    this.random = random;
    this.trace = trace;
    const annotations = { 'storageclass.kubernetes.io/is-default-class': 'true' };
    this.api.create({ kind: 'StorageClass', metadata: { name: 'standard', annotations }, allowVolumeExpansion: true });
    this.api.create({ kind: 'StorageClass', metadata: { name: 'fast' }, allowVolumeExpansion: true });
    this.api.create({ kind: 'Node', metadata: { name: 'node', labels: { [ZONE]: 'a' } }, spec: {} });
  }

  step() {
    if (this.isStuck) {
      if (this.stored('leader').leader) this.store('leader', { renewTime: this.renewTime() });
      return;
    }
    for (const controller of controllers) controller(this);
    this.repository.step();
    this.client.step();
  }

  /** A trouble is a phrase, such as "db-1 is slow". The part of the model that it concerns asks `suffers`. */
  afflict(trouble, seconds) {
    this.trace('FAULT', `${trouble}, for ${Math.round(seconds)} s`);
    this.#troubles.set(trouble, Date.now() + seconds * SECOND);
  }

  cure(trouble) {
    this.trace('FAULT', `ends: ${trouble}`);
    this.#troubles.delete(trouble);
  }

  suffers(trouble) {
    return this.#troubles.get(trouble) > Date.now();
  }

  get isTroubled() {
    return [...this.#troubles.keys()].some((trouble) => this.suffers(trouble));
  }

  get cluster() {
    return this.api.get('PostgresCluster', this.name);
  }

  newSystemID() {
    return `700000000000000000${++this.#systemIDs}`;
  }

  members() {
    return [...this.containers.values()].flatMap(({ patroni }) => patroni ?? []);
  }

  primaries() {
    return this.members().filter(({ isPrimary }) => isPrimary);
  }

  labelledPrimaries() {
    return this.api.list('Pod').filter(({ metadata }) => metadata.labels['howdah.dev/role'] === 'primary');
  }

  /** The instance's member, if it is the primary or streams from it. */
  working(instance) {
    const { patroni, isTerminating } = this.containers.get(`${instance}-0`) ?? {};
    return !isTerminating && (patroni?.isPrimary || patroni?.isStreaming) ? patroni : undefined;
  }

  /** The instances that the spec asks for. */
  instances() {
    return Array.from({ length: this.cluster?.spec.instances ?? 0 }, (_, index) => `${this.name}-${index + 1}`);
  }

  // Patroni's store is the annotations of four ConfigMaps.

  hasStore(key) {
    return !!this.api.get('ConfigMap', `${this.name}.patroni-${key}`);
  }

  stored(key) {
    return this.api.get('ConfigMap', `${this.name}.patroni-${key}`)?.metadata.annotations ?? {};
  }

  store(key, annotations) {
    this.api.patch('ConfigMap', `${this.name}.patroni-${key}`, { metadata: { annotations } });
  }

  gate() {
    return JSON.parse(this.stored('config')['howdah.dev/gate'] ?? '{}');
  }

  /** The name in a lock that has not expired. */
  lockHolder() {
    const { leader, renewTime, ttl } = this.stored('leader');
    return leader && Date.parse(renewTime) - this.skewMs + ttl * SECOND > Date.now() ? leader : undefined;
  }

  renewTime() {
    return new Date(Date.now() + this.skewMs).toISOString();
  }

  /** The member that holds the lock or, while there is no lock to read, the primary. */
  leader() {
    return this.containers.get(this.lockHolder())?.patroni ?? this.primaries()[0];
  }
}
