import { Clock, START } from './clock.ts';
import { faults } from './faults.ts';
import { invariants } from './invariants.ts';
import { NAMESPACE } from './model/api-server.ts';
import { Failure } from './model/failure.ts';
import { execute } from './model/programs.ts';
import { SECOND } from './model/time.ts';
import { World } from './model/world.ts';
import { Network } from './network.ts';
import { planOn, startOperator } from './operator.ts';
import { Random } from './random.ts';
import { User } from './user.ts';

/** In each tick a few of the operator's calls can follow each other, and the model takes a step every few ticks. */
const TICK_MS = 50;
const CALLS_PER_TICK = 4;
const TICKS_PER_STEP = 5;
const PATIENCE_MS = 5 * 60 * SECOND;

const MOST_FAULTS = 6;
const FAULT_CHANCE = { perStep: 0.02, perWrite: 0.08 };

/** One run: the operator, the world, a user, and the invariants that watch them. */
export class Simulation {
  lines = [];
  operatorStarts = 0;
  /** Whether the operator dies after each write, before it has heard the answer. */
  isOperatorMortal = false;
  /** Whether random faults strike in this run. */
  isFaulty = false;
  faultsLeft = 0;
  faultsStruck = 0;
  /** Time passes in coarser ticks where a test only waits for a deadline. */
  tickMs = TICK_MS;
  /** Called before each of the operator's calls is answered, with the steps that it is in. */
  onSteps;
  #clock;
  #checks;
  #violation;
  #operator;
  #operatorDueAt = 0;
  #networks = new Set();
  #deaths = new Set();
  #calls = [];
  #ticks = 0;

  constructor() {
    this.random = new Random('creation');
    this.#clock = new Clock(new Random('jitter'));
    this.world = new World(this.random, (who, what) => this.trace(who, what));
    this.user = new User(this);
    this.#checks = Object.entries(invariants).map(([rule, make]) => ({ rule, ...make(this) }));
  }

  trace(who, what) {
    this.lines.push(`${((Date.now() - START) / SECOND).toFixed(2).padStart(8)}  ${who.padEnd(8)}  ${what}`);
  }

  /** What the operator has asked of the world so far. */
  get recording() {
    return { calls: this.#calls, ticks: this.#ticks };
  }

  /** What the visualizer is served from. */
  get fleet() {
    return this.#operator?.fleet;
  }

  /** When the operator last observed the cluster. */
  get observedAt() {
    return this.#operator?.observedAt();
  }

  /** Brings the world to where it came in an earlier run, without the operator, which is most of the cost. */
  replay({ calls, ticks }) {
    while (this.#ticks < ticks) {
      this.#clock.advance(TICK_MS);
      for (const call of calls) if (call.tick === this.#ticks) this.#repeat(call);
      this.#endTick();
    }
  }

  startFaults() {
    this.isFaulty = true;
    this.faultsLeft = MOST_FAULTS;
  }

  killOperator(downSeconds = 0) {
    if (!this.#operator) return;
    if (downSeconds > 0) this.trace('FAULT', `the operator is down, for ${Math.round(downSeconds)} s`);
    this.#operator.network.close();
    this.#operator.stop();
    this.#operator = undefined;
    this.#operatorDueAt = Date.now() + downSeconds * SECOND;
  }

  /** Lets time pass until `holds` gives something, and gives that. */
  async until(what, holds, patienceMs = PATIENCE_MS) {
    const deadline = Date.now() + patienceMs;
    for (;;) {
      const found = holds();
      if (found) return found;
      if (Date.now() > deadline) throw new Error(`Waited in vain until ${what}`);
      for (let tick = 0; tick < TICKS_PER_STEP; tick++) await this.#tick();
    }
  }

  async wait(seconds) {
    const end = Date.now() + seconds * SECOND;
    await this.until(`${seconds} s have passed`, () => Date.now() >= end, Infinity);
  }

  /** What `howdah plan` says of this edit. No time passes, and it may change nothing. */
  async plan(spec) {
    const wrote = ({ text }) => {
      throw new Error(`The plan has changed something: ${text}`);
    };
    const network = new Network(this.world, { wrote, arrived: () => undefined, commandLine: () => undefined });
    const metadata = { name: this.world.name, namespace: NAMESPACE };
    const planning = planOn(network, { apiVersion: 'howdah.dev/v1alpha1', kind: 'PostgresCluster', metadata, spec });
    const hasEnded = planning.then(Boolean, Boolean);
    while (!(await Promise.race([hasEnded, this.#clock.settle()]))) network.answerCalls();
    return planning;
  }

  async end() {
    this.killOperator();
    await this.#clock.settle();
    this.#clock.restore();
  }

  #repeat({ request, exec }) {
    try {
      if (request) this.world.api.answer(request);
      else execute(this.world, exec, () => undefined).next();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
    }
  }

  async #tick() {
    if (!this.#operator && Date.now() >= this.#operatorDueAt) this.#startOperator();
    this.#clock.advance(this.tickMs);
    await this.#clock.settle();
    for (let round = 0; round < CALLS_PER_TICK && [...this.#networks].some(({ isIdle }) => !isIdle); round++) {
      this.#tellSteps();
      for (const network of this.#networks) network.answerCalls();
      await this.#clock.settle();
    }
    for (const network of this.#networks)
      if (network.isIdle && network !== this.#operator?.network) this.#networks.delete(network);
    this.#endTick();
    this.#operator?.network.deliverWatches();
    await this.#clock.settle();
  }

  #tellSteps() {
    if (this.#operator && this.world.cluster) this.onSteps?.(this.#operator.steps(this.world.cluster));
  }

  #endTick() {
    this.#tellSteps();
    if (++this.#ticks % TICKS_PER_STEP === 0 || this.tickMs > TICK_MS) {
      this.world.step();
      this.#check('afterStep');
      this.#perhapsFault(FAULT_CHANCE.perStep);
    }
    if (this.#violation) throw new Error(this.#violation);
  }

  #startOperator() {
    const network = new Network(this.world, {
      wrote: (write, from) => this.#wrote(write, from),
      arrived: (call) => this.#calls.push({ ...call, tick: this.#ticks }),
      commandLine: (text) => this.#check('onText', text),
    });
    const onLog = (line) => this.#logged(line);
    this.#operator = { network, ...startOperator({ network, clock: this.#clock.chart, onLog }) };
    this.#networks.add(network);
    this.operatorStarts++;
  }

  #logged(line) {
    this.#check('onText', line);
    const { level, msg, error } = JSON.parse(line);
    if (level >= 40) this.trace('log', `${msg}: ${error}`);
  }

  #wrote(write, network) {
    const { object, before, text } = write;
    const { state, step, phase, message = object?.message } = object?.status ?? {};
    const isStatus = object?.kind.startsWith('Postgres') && object.status !== before?.status;
    const detail = isStatus || object?.kind === 'Event' ? [state ?? phase, step ?? message].filter(Boolean) : [];
    this.trace('operator', [text, ...detail].join(': '));
    if (isStatus || object?.kind === 'Event') this.#check('onText', JSON.stringify(object.status ?? object));
    this.#check('onWrite', write, network);
    this.#check('afterStep');
    if (this.isOperatorMortal && network === this.#operator?.network) this.#dieOf(write);
    this.#perhapsFault(FAULT_CHANCE.perWrite);
  }

  /** The same write kills only once. A new process says again what it is doing, and would never get further. */
  #dieOf({ text, body }) {
    const gist = `${text} ${JSON.stringify(body)}`.replace(/"resourceVersion":"\d+"|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '');
    if (this.#deaths.has(gist)) return;
    this.#deaths.add(gist);
    this.killOperator();
  }

  #perhapsFault(chance) {
    if (this.faultsLeft === 0 || !this.random.chance(chance)) return;
    this.faultsLeft--;
    const { length } = this.lines;
    this.random.pick(faults)(this);
    // One that finds nothing to strike leaves no trace.
    if (this.lines.length > length) this.faultsStruck++;
  }

  #check(when, ...args) {
    for (const check of this.#checks) {
      const wrong = check[when]?.(...args);
      if (!wrong || this.#violation) continue;
      this.#violation = `The rule "${check.rule}" is broken: ${wrong}`;
      this.trace('BROKEN', wrong);
    }
  }
}
