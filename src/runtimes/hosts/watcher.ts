import { setTimeout as sleep } from 'node:timers/promises';
import type { StatusProblem } from '../../api/common/cluster-status.ts';
import type { HostAddress } from '../../api/postgres/admitted-hosts.ts';
import { messageOf } from '../../lib/message.ts';
import { SECOND } from '../../lib/time.ts';
import { type HostFacts, type HostReport, isFull, isSkewed } from '../../observe/postgres/host-report.ts';
import { HostConnection } from './connection.ts';
import { factsScript, parseFacts } from './facts.ts';
import { HostRefusal, type SSHLogin } from './ssh.ts';

/** The user's Secret is not watched, so a changed login is noticed within this. */
const LOGIN_MS = 30 * SECOND;
const MOST_REST_MS = 3 * SECOND;
/** A host may ban an address that keeps failing to log in. */
const REFUSED_MS = 15 * SECOND;

export interface WatcherOptions {
  dataPath: string;
  readLogin: (host: HostAddress) => Promise<SSHLogin>;
  /** Runs after each refresh. */
  onRefresh: (watcher: HostWatcher) => Promise<void>;
  pauseMs: () => number;
}

/** Looks at one host again and again. It is to a host what a watch is to the API server. */
export class HostWatcher {
  host: HostAddress;
  /** The last, however old. */
  facts?: HostFacts;
  problem?: StatusProblem;
  #since = Date.now();
  #connection?: HostConnection;
  #loginReadAt = 0;
  #refreshing: Promise<void> = Promise.resolve();
  readonly #around: WatcherOptions;
  readonly #stopping = new AbortController();

  constructor(host: HostAddress, around: WatcherOptions) {
    this.host = host;
    this.#around = around;
  }

  get report(): HostReport {
    const { host, problem } = this;
    return { address: host.address, facts: problem ? undefined : this.facts, problem, since: this.#since };
  }

  get connection(): HostConnection {
    if (!this.#connection)
      throw new HostRefusal(this.problem?.cause ?? 'Unreachable', this.problem?.message ?? 'not yet tried');
    return this.#connection;
  }

  async watch(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const startedAt = Date.now();
      await this.refresh();
      const endedAt = Date.now();
      // A host that is slow to answer is busy, and is asked less often.
      const restMs = Math.min(3 * (endedAt - startedAt), MOST_REST_MS);
      const pauseMs = (): number =>
        this.problem?.cause === 'LoginRefused' ? REFUSED_MS : Math.max(this.#around.pauseMs(), restMs);
      // In steps, since a change may shorten the pause.
      while (Date.now() < endedAt + pauseMs() && !signal.aborted) await sleep(250);
    }
  }

  /** One that begins after this call, so that it shows what was just written. It never rejects. */
  refresh(): Promise<void> {
    this.#refreshing = this.#refreshing.then(() => this.#refresh());
    return this.#refreshing;
  }

  stop(): void {
    this.#stopping.abort();
    this.#connection?.close();
  }

  #condition(): string {
    const { problem, facts } = this;
    // Only the time for which it has not answered at all counts towards its being dead.
    if (problem) return problem.cause === 'Unreachable' ? 'silent' : 'refusing';
    if (facts?.dockerProblem) return 'without Docker';
    if (facts && isFull(facts)) return 'full';
    return facts && isSkewed(facts) ? 'skewed' : 'well';
  }

  async #logIn(): Promise<HostConnection> {
    if (this.#connection && !this.problem && Date.now() - this.#loginReadAt < LOGIN_MS) return this.#connection;
    // The last one serves on while Kubernetes is down, or when the Secret was deleted along with the cluster.
    const login = await this.#around.readLogin(this.host).catch((error: unknown) => {
      if (!this.#connection) throw error;
    });
    this.#loginReadAt = Date.now();
    if (login && !this.#connection?.isFor(login)) {
      this.#connection?.close();
      this.#connection = new HostConnection(login);
    }
    return this.connection;
  }

  async #refresh(): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    const before = this.#condition();
    try {
      const connection = await this.#logIn();
      const sentAt = Date.now();
      const facts = parseFacts(await connection.script(factsScript(this.#around.dataPath)), sentAt, Date.now());
      // Without Docker's word its containers are unknown, and not gone.
      this.facts = facts.dockerProblem ? { ...facts, containers: this.facts?.containers ?? [] } : facts;
      this.problem = undefined;
    } catch (error) {
      const cause = (error as { code?: unknown }).code;
      const message = messageOf(error);
      this.problem = {
        // Not `Unreachable`, which is taken to mean that the host may be dead.
        cause: typeof cause === 'string' ? cause : 'SurveyFailed',
        message: message.includes(this.host.address) ? message : `${this.host.address}: ${message}`,
      };
    }
    if (before !== this.#condition()) this.#since = Date.now();
    if (this.#stopping.signal.aborted) this.#connection?.close();
    else await this.#around.onRefresh(this);
  }
}
