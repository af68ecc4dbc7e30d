import { copyOf, hasAllOf, lsnOf, replay, rewind, startTimeline } from './data.ts';
import { serverReportOf } from './server-report.ts';
import { SECOND, sleep, waitUntil } from './time.ts';

/** Those of PostgreSQL's parameters that only change at a restart, as far as scenarios use them. */
const FIXED_AT_START = ['shared_buffers', 'max_connections', 'shared_preload_libraries'];
const WAL_SENDER_TIMEOUT_MS = 10 * SECOND;

const listOf = (text) => (text ? text.split(',') : []);

/** One member: Patroni, and the PostgreSQL that it runs. */
export class Patroni {
  state = 'stopped';
  role = 'replica';
  /** The member that it streams from, and when it last heard from it. */
  upstream;
  heardAt = 0;
  /** As a primary: the members that must have a commit before it is acknowledged. */
  synchronous = [];
  config = {};
  isBusy = false;
  mustRestart = false;
  isStoppedByHand = false;
  /** It had no configuration to start with. */
  hasStartedWithDefaults = false;
  #startedWith = {};

  constructor(container) {
    this.container = container;
    this.world = container.world;
    this.name = container.name;
  }

  get data() {
    return this.container.volume.data;
  }

  get isPrimary() {
    return this.state === 'running' && this.role === 'primary';
  }

  get isStreaming() {
    const isConnected = this.state === 'running' && Date.now() - this.heardAt < WAL_SENDER_TIMEOUT_MS;
    return isConnected && !!this.upstream && this.upstream === this.world.leader() && this.upstream.isPrimary;
  }

  get parameters() {
    return this.config.postgresql?.parameters ?? {};
  }

  /** As `pg_settings` has those that only a restart changes. */
  get fixedSettings() {
    const { shared_buffers = '128MB', max_connections, shared_preload_libraries = '' } = this.#startedWith;
    return {
      shared_buffers: { setting: String(Number.parseInt(shared_buffers, 10) * 128), unit: '8kB', boot: '16384' },
      max_connections: { setting: max_connections, unit: null, boot: '100' },
      shared_preload_libraries: { setting: shared_preload_libraries, unit: null, boot: '' },
    };
  }

  get pendingRestart() {
    return FIXED_AT_START.filter((name) => this.parameters[name] !== this.#startedWith[name]);
  }

  standbys() {
    return this.world.members().filter((member) => member.upstream === this && member.isStreaming);
  }

  *run() {
    this.#loadConfig();
    while (!this.data) yield* this.#clone();
    yield* this.#start();
    for (;;) {
      this.#loadConfig();
      yield* this.#cycle();
      this.#publish();
      // A change of the lock's holder, or a request, ends the sleep.
      const news = () => [this.world.lockHolder(), this.world.stored('failover').member, this.mustRestart].join();
      const [before, end] = [news(), Date.now() + (this.#isSettled() ? this.config.loop_wait * SECOND : SECOND)];
      do {
        yield;
        this.#receive();
      } while (Date.now() < end && news() === before);
    }
  }

  *shutDown() {
    yield* this.#stop();
    this.#releaseLock();
  }

  /** Patroni finds out in its next loop. */
  stopByHand() {
    for (const standby of this.standbys()) standby.#receive();
    this.world.repository.archive(this);
    Object.assign(this, { state: 'stopped', isStoppedByHand: true });
  }

  #isForeign() {
    return (this.world.stored('config').initialize || this.data.systemID) !== this.data.systemID;
  }

  #isSettled() {
    return this.isPrimary || this.isStreaming;
  }

  #loadConfig() {
    // Patroni keeps a copy in the data directory.
    const { config = this.container.volume.config } = this.world.stored('config');
    this.container.volume.config = config;
    if (config) this.config = JSON.parse(config);
  }

  *#clone() {
    this.#become('creating replica', 'uninitialized');
    yield* waitUntil(() => this.world.leader()?.isPrimary);
    const source = this.world.leader();
    this.isBusy = true;
    yield* this.container.work(6 * SECOND);
    this.isBusy = false;
    const isCorrupt = this.world.suffers('clones are corrupt');
    if (source === this.world.leader() && source.isPrimary)
      this.container.volume.data = { ...copyOf(source.data), wasPrimary: false, isCorrupt };
  }

  /** It comes up as a primary only while it holds the lock. */
  *#start() {
    yield* waitUntil(() => !this.#isForeign());
    this.isStoppedByHand = false;
    if (this.data.isCorrupt) {
      this.container.log += 'FATAL:  incorrect checksum in control file\n';
      this.#become('start failed', 'replica');
      yield* waitUntil(() => !this.data.isCorrupt);
    }
    this.#become('starting', 'replica');
    yield* this.container.work(SECOND);
    this.data.wasPrimary &&= this.world.lockHolder() === this.name;
    // A standby may have no lower limit than the last primary had.
    this.hasStartedWithDefaults = !this.config.postgresql;
    const wanted = Number(this.parameters.max_connections ?? 100);
    const least = this.data.wasPrimary ? 0 : (this.world.maxConnections ?? 0);
    this.#startedWith = { ...this.parameters, max_connections: String(Math.max(wanted, least)) };
    if (this.data.wasPrimary) this.synchronous = listOf(this.world.stored('sync').sync_standby);
    this.#become('running', this.data.wasPrimary ? 'primary' : 'replica');
  }

  /** A primary that stops cleanly sends its last WAL to its standbys and to the archive. */
  *#stop() {
    if (this.isPrimary) {
      for (const standby of this.standbys()) standby.#receive();
      this.world.repository.archive(this);
    }
    this.upstream = undefined;
    this.#become('stopping', this.role);
    yield* sleep(SECOND / 2);
    this.#become('stopped', this.data ? 'replica' : 'uninitialized');
  }

  *#cycle() {
    const { world } = this;
    if (this.config.pause && (this.isStoppedByHand || this.#isForeign())) return this.#releaseLock();
    // With another system identifier, Patroni exits, and does so again each time that it is started.
    if (this.mustRestart || this.isStoppedByHand || this.#isForeign()) {
      yield* this.#stop();
      yield* this.#start();
      this.mustRestart = false;
    }
    // The failsafe mode: while the lock cannot be written, everybody stays as they are.
    if (!world.hasStore('leader')) return;
    const [holder, { volume }] = [world.lockHolder(), this.container];
    // The image's `stale_lock.py`.
    if (holder === this.name && volume.sawAnotherLeader)
      return world.store('sync', { leader: 'unknown', sync_standby: null });
    const leads = holder === this.name || (!holder && this.#mayLead());
    if (holder || leads) volume.sawAnotherLeader = !leads;
    if (leads) yield* this.#lead();
    else if (this.isPrimary) yield* this.#demote();
    else yield* this.#follow();
  }

  #mayLead() {
    const { world, data } = this;
    if (this.isPrimary) return true;
    const others = world.members().filter((member) => member !== this && member.state === 'running');
    if (this.config.pause || others.some(({ isPrimary }) => isPrimary)) return false;
    const request = world.stored('failover');
    if (request.member === this.name) return true;
    if (others.some(({ name }) => name === request.member)) return false;
    if (data.timeline <= JSON.parse(world.stored('config').history ?? '[]').length) return false;
    if (world.stored('leader').optime - lsnOf(data) > this.config.maximum_lag_on_failover) return false;
    // With no record of the synchronous standbys, the image lets only the member that the gate names stand.
    const { leader = world.gate().first, sync_standby: standbys } = world.stored('sync');
    const isEligible = ({ name }) => !this.config.synchronous_mode || [leader, ...listOf(standbys)].includes(name);
    return isEligible(this) && others.filter(isEligible).every((other) => lsnOf(other.data) <= lsnOf(data));
  }

  *#lead() {
    const { world, data } = this;
    const lock = { leader: this.name, ttl: String(this.config.ttl), renewTime: world.renewTime() };
    world.store('leader', { ...lock, optime: String(lsnOf(data)) });
    // Patroni changes nothing that it cannot record.
    if (this.config.synchronous_mode && !world.hasStore('sync')) return;
    if (!this.isPrimary) this.#promote();
    const history = JSON.stringify(Array.from({ length: data.timeline - 1 }, (_, index) => [index + 1]));
    world.store('config', { initialize: data.systemID, history });
    this.#chooseSynchronous();
    const request = world.stored('failover');
    if (!request.member || world.suffers('Patroni puts requests off')) return;
    if (request.leader === this.name && this.standbys().some(({ name }) => name === request.member))
      yield* this.#demote();
    else world.store('failover', { leader: null, member: null });
  }

  #promote() {
    startTimeline(this.data, this.data.timeline + 1);
    this.data.wasPrimary = true;
    this.upstream = undefined;
    this.synchronous = [];
    this.#become('running', 'primary');
    this.world.promotions++;
    // The image's `howdah-on-role-change`.
    for (const { metadata } of this.world.labelledPrimaries())
      if (metadata.name !== this.name)
        this.world.api.patch('Pod', metadata.name, { metadata: { labels: { 'howdah.dev/role': null } } });
  }

  /** Those that are synchronous stay so, and another becomes so only once it has every acknowledged commit. */
  #chooseSynchronous() {
    const { synchronous_mode: isOn, synchronous_node_count: count } = this.config;
    const standbys = this.standbys();
    for (const standby of standbys) standby.#receive();
    const staying = standbys.filter(({ name }) => this.synchronous.includes(name));
    const joining = standbys.filter((each) => !staying.includes(each) && hasAllOf(each.data, this.data));
    this.synchronous = [...staying, ...joining].slice(0, isOn ? count : 0).map(({ name }) => name);
    this.world.store('sync', { leader: isOn ? this.name : null, sync_standby: this.synchronous.join() || null });
  }

  *#demote() {
    yield* this.#stop();
    this.#releaseLock();
    yield* sleep(2 * SECOND);
    yield* this.#start();
  }

  #releaseLock() {
    if (this.world.lockHolder() === this.name)
      this.world.store('leader', { leader: null, optime: String(lsnOf(this.data)) });
  }

  *#follow() {
    const leader = this.world.leader();
    if (!leader?.isPrimary || leader.data.systemID !== this.data.systemID) return;
    if (!hasAllOf(leader.data, this.data)) {
      if (this.container.volume.cannotRewind) return;
      yield* this.#stop();
      this.isBusy = true;
      yield* this.container.work(2 * SECOND);
      this.isBusy = false;
      rewind(this.data, leader.data);
      yield* this.#start();
    }
    if (this.upstream !== leader) this.heardAt = 0;
    this.upstream = leader;
    this.#receive();
  }

  #receive() {
    const { upstream, world, container, data } = this;
    if (!upstream?.isPrimary || upstream !== world.leader() || world.suffers(`${container.instance} is cut off`))
      return;
    if (!hasAllOf(upstream.data, data)) return;
    replay(data, upstream.data);
    this.heardAt = Date.now();
  }

  #become(state, role) {
    if (state === 'running' && role === 'primary')
      this.world.maxConnections = Number(this.#startedWith.max_connections);
    Object.assign(this, { state, role });
    this.world.trace(this.name, state === 'running' ? `runs as ${role}, on timeline ${this.data.timeline}` : state);
    this.#publish();
  }

  #publish() {
    const { state, role, data, parameters } = this;
    const reasons = this.pendingRestart.map((name) => [
      name,
      { old_value: this.#startedWith[name] ?? 'default', new_value: parameters[name] ?? 'default' },
    ]);
    const running = state === 'running' && {
      timeline: data.timeline,
      xlog_location: lsnOf(data),
      replication_state: this.isStreaming ? 'streaming' : undefined,
      pending_restart_reason: Object.fromEntries(reasons),
      serverReport: serverReportOf(this),
    };
    const status = JSON.stringify({ state, role, pause: this.config.pause, writeCheck: {}, ...running });
    this.container.publish({ status }, running ? role : null);
  }
}
