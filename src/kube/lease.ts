import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { kinds, type Live } from '../api/common/objects.ts';
import { messageOf } from '../lib/message.ts';
import { collectionPath, type Connection, hasStatus, objectPath } from './connection.ts';

const DURATION_MS = 15_000;
/** A leader stops writing this long after its last renewal, well before another may take over. */
const TRUST_MS = 10_000;
const RENEW_MS = 2000;
const POLL_MS = 1000;

export interface Candidate {
  namespace: string;
  name: string;
  identity: string;
}

/** Leader election. It goes by this process's own monotonic clock, so clocks need not agree. */
export class Lease {
  readonly #connection: Connection;
  readonly #candidate: Candidate;
  readonly #log: Logger;
  #trustedUntil = 0;
  #seen?: { lease: Live<'Lease'>; at: number };

  constructor(connection: Connection, candidate: Candidate, log: Logger) {
    this.#connection = connection;
    this.#candidate = candidate;
    this.#log = log;
  }

  get held(): boolean {
    return performance.now() < this.#trustedUntil;
  }

  /** Campaigns until aborted, and reports each time that it gains or loses the lead. */
  async run(signal: AbortSignal, onChange: (leading: boolean) => void): Promise<void> {
    let leading = false;
    const report = (): void => {
      if (leading === this.held) return;
      leading = !leading;
      onChange(leading);
    };
    while (!signal.aborted) {
      report();
      const started = performance.now();
      try {
        await this.#claim();
      } catch (error) {
        if (!hasStatus(error, 409)) this.#log.warn({ error: messageOf(error) }, 'could not reach the Lease');
      }
      if (!signal.aborted) report();
      // A slow answer has used up the pause, and some of the trust.
      const pauseMs = Math.max(0, started + (leading ? RENEW_MS : POLL_MS) - performance.now());
      await sleep(pauseMs, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Lets the next replica take over at once. */
  async release(): Promise<void> {
    const lease = this.#seen?.lease;
    if (!this.held || !lease) return;
    this.#trustedUntil = 0;
    await this.#send('PUT', { ...lease, spec: { ...lease.spec, holderIdentity: '' } });
  }

  /** A leader writes without reading first, which is refused if anyone else has written since. */
  #claim(): Promise<void> {
    return this.held ? this.#write(this.#seen?.lease).catch(() => this.#claimIfFree()) : this.#claimIfFree();
  }

  async #claimIfFree(): Promise<void> {
    const lease = await this.#send('GET').catch((error: unknown) => {
      if (!hasStatus(error, 404)) throw error;
    });
    if (this.#isFree(lease)) await this.#write(lease);
  }

  async #write(lease: Live<'Lease'> | void): Promise<void> {
    const { namespace, name, identity } = this.#candidate;
    const holder = lease?.spec?.holderIdentity;
    const started = performance.now();
    const now = new Date().toISOString().replace('Z', '000Z');
    const takeover = { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 };
    const written = await this.#send(lease ? 'PUT' : 'POST', {
      apiVersion: kinds.Lease.apiVersion,
      kind: 'Lease',
      metadata: lease?.metadata ?? { name, namespace },
      spec: {
        ...(holder === identity ? lease?.spec : takeover),
        holderIdentity: identity,
        leaseDurationSeconds: DURATION_MS / 1000,
        renewTime: now,
      },
    });
    this.#seen = { lease: written, at: started };
    this.#trustedUntil = started + TRUST_MS;
  }

  #isFree(lease: Live<'Lease'> | void): boolean {
    if (lease && lease.metadata.resourceVersion !== this.#seen?.lease.metadata.resourceVersion) {
      this.#seen = { lease, at: performance.now() };
    }
    // A Lease that was deleted still binds us to whoever held it last.
    const holder = this.#seen?.lease.spec?.holderIdentity;
    if (!this.#seen || !holder || holder === this.#candidate.identity) return true;
    this.#trustedUntil = 0;
    return performance.now() - this.#seen.at >= DURATION_MS;
  }

  #send(method: string, body?: unknown): Promise<Live<'Lease'>> {
    const { namespace, name } = this.#candidate;
    const path =
      method === 'POST' ? collectionPath('Lease', namespace) : objectPath({ kind: 'Lease', namespace, name });
    return this.#connection.json({ method, path, body, deadlineMs: 4000 });
  }
}
