import { setTimeout as sleep } from 'node:timers/promises';
import type { HostAddress } from '../../api/postgres/admitted-hosts.ts';
import type { Complaint } from '../../api/postgres/backup-status.ts';
import { messageOf } from '../../lib/message.ts';
import { SECOND } from '../../lib/time.ts';
import { type HostReport, isFull, isSkewed, type Survey } from '../../observe/postgres/host-report.ts';
import { parseSurvey, surveyScript } from './facts.ts';
import { Link } from './link.ts';
import { HostRefusal, type SSHLogin } from './ssh.ts';

/** The user's Secret is not watched, so a changed login is noticed within this. */
const LOGIN_MS = 30 * SECOND;
const MOST_REST_MS = 3 * SECOND;
/** A host may ban an address that keeps failing to log in. */
const REFUSED_MS = 15 * SECOND;

export interface Surroundings {
  dataPath: string;
  readLogin: (host: HostAddress) => Promise<SSHLogin>;
  /** Runs after each look. */
  looked: (watcher: HostWatcher) => Promise<void>;
  pauseMs: () => number;
}

/** Looks at one host again and again. It is to a host what a watch is to the API server. */
export class HostWatcher {
  host: HostAddress;
  /** The last, however old. */
  survey?: Survey;
  problem?: Complaint;
  #since = Date.now();
  #link?: Link;
  #loginReadAt = 0;
  #looking: Promise<void> = Promise.resolve();
  readonly #around: Surroundings;
  readonly #stopping = new AbortController();

  constructor(host: HostAddress, around: Surroundings) {
    this.host = host;
    this.#around = around;
  }

  get report(): HostReport {
    const { host, problem } = this;
    return { address: host.address, survey: problem ? undefined : this.survey, problem, since: this.#since };
  }

  get link(): Link {
    if (!this.#link)
      throw new HostRefusal(this.problem?.cause ?? 'Unreachable', this.problem?.message ?? 'not yet tried');
    return this.#link;
  }

  async watch(): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      const startedAt = Date.now();
      await this.look();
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
  look(): Promise<void> {
    this.#looking = this.#looking.then(() => this.#look());
    return this.#looking;
  }

  stop(): void {
    this.#stopping.abort();
    this.#link?.close();
  }

  #condition(): string {
    const { problem, survey } = this;
    // Only the time for which it has not answered at all counts towards its being dead.
    if (problem) return problem.cause === 'Unreachable' ? 'silent' : 'refusing';
    if (survey?.dockerProblem) return 'without Docker';
    if (survey && isFull(survey)) return 'full';
    return survey && isSkewed(survey) ? 'skewed' : 'well';
  }

  async #logIn(): Promise<Link> {
    if (this.#link && !this.problem && Date.now() - this.#loginReadAt < LOGIN_MS) return this.#link;
    // The last one serves on while Kubernetes is down, or when the Secret was deleted along with the cluster.
    const login = await this.#around.readLogin(this.host).catch((error: unknown) => {
      if (!this.#link) throw error;
    });
    this.#loginReadAt = Date.now();
    if (login && !this.#link?.isFor(login)) {
      this.#link?.close();
      this.#link = new Link(login);
    }
    return this.link;
  }

  async #look(): Promise<void> {
    if (this.#stopping.signal.aborted) return;
    const before = this.#condition();
    try {
      const link = await this.#logIn();
      const sentAt = Date.now();
      const survey = parseSurvey(await link.script(surveyScript(this.#around.dataPath)), sentAt, Date.now());
      // Without Docker's word its containers are unknown, and not gone.
      this.survey = survey.dockerProblem ? { ...survey, containers: this.survey?.containers ?? [] } : survey;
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
    if (this.#stopping.signal.aborted) this.#link?.close();
    else await this.#around.looked(this);
  }
}
