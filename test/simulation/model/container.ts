import { initdb, reportOn } from './data.ts';
import { Patroni } from './patroni.ts';
import { SECOND, sleep, waitUntil } from './time.ts';

const REFRESH_MOUNTS_MS = 60 * SECOND;

/** The database container of one pod: it waits at the gate, and then runs Patroni. A scratch pod's only sleeps. */
export class Container {
  restartCount = 0;
  /** Unset while it does not run. */
  startedAt;
  /** When it last passed the readiness probe. */
  answeredAt = 0;
  isTerminating = false;
  hasEnded = false;
  log = '';
  patroni;
  task;
  /** The process that follows an import's source, and what it was last asked for. */
  follower;
  importRequest;
  /** `remotes.json`, as the kubelet last mounted it. */
  remotes;
  #mounted = { at: 0 };
  #process = this.#run();

  constructor(world, pod, volume) {
    this.world = world;
    this.name = pod.metadata.name;
    this.instance = this.name.replace(/-0$/, '');
    this.isScratch = !!pod.metadata.labels['howdah.dev/scratch'];
    this.isImageMissing = pod.spec.containers[0].image.endsWith(':missing');
    this.version = Number.parseInt(pod.spec.containers[0].image.split(':')[1]);
    this.volume = volume;
  }

  step() {
    this.#refreshMounts();
    this.#process.next();
    this.task?.step();
    this.follower?.next();
    if (this.isScratch || this.patroni?.state === 'running') this.answeredAt = Date.now();
  }

  terminate() {
    if (this.isTerminating) return;
    this.isTerminating = true;
    this.#process = this.#shutDown();
  }

  /** Nothing is tidied up: the lock, the role label and the published status stay as they were. */
  crash() {
    this.#kill();
    this.restartCount++;
    this.#process = this.isTerminating ? this.#shutDown() : this.#run();
  }

  /** Work that takes about this long, and that a slow instance does not finish until it has recovered. */
  *work(ms) {
    yield* sleep(this.world.random.between(ms / 2, ms * 1.5));
    yield* waitUntil(() => !this.world.suffers(`${this.instance} is slow`));
  }

  publish(annotations, role) {
    this.world.api.patch('Pod', this.name, { metadata: { annotations, labels: { 'howdah.dev/role': role } } });
  }

  #kill() {
    this.task?.interrupt();
    this.follower = undefined;
    this.patroni = undefined;
    this.startedAt = undefined;
  }

  #refreshMounts() {
    const { api, name } = this.world;
    const askedAt = api.get('Pod', this.name).metadata.annotations['howdah.dev/refreshed-at'];
    if (askedAt === this.#mounted.askedAt && Date.now() - this.#mounted.at < REFRESH_MOUNTS_MS) return;
    this.#mounted = { askedAt, at: Date.now() };
    this.remotes = atob(api.get('Secret', `${name}.remotes`)?.data['remotes.json'] ?? '');
  }

  *#run() {
    if (this.isImageMissing) return;
    yield* this.work(2 * SECOND);
    this.startedAt = Date.now();
    if (this.isScratch) return;
    while (!this.#mayStart()) {
      this.#report(JSON.stringify(reportOn(this.volume.data)));
      yield;
    }
    this.#report(null);
    this.patroni = new Patroni(this);
    yield* this.patroni.run();
  }

  #report(report) {
    this.publish({ 'howdah.dev/volume-report': report, status: null }, null);
  }

  /** As the image's `gate.py`. */
  #mayStart() {
    const { world, volume } = this;
    const gate = world.gate();
    const isFirst = gate.first === this.name;
    if (isFirst && gate.initdb && !volume.data) volume.data = initdb(world.newSystemID(), this.version);
    return volume.data ? gate.open || isFirst : gate.open && world.labelledPrimaries().length > 0;
  }

  *#shutDown() {
    if (this.patroni) yield* this.patroni.shutDown();
    this.#kill();
    yield* this.work(SECOND);
    this.hasEnded = true;
  }
}
