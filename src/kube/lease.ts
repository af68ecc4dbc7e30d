import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Live } from '../api/common/objects.ts';
import { messageOf } from '../lib/message.ts';
import { type Connection, hasStatus } from './connection.ts';
import { type Candidate, DURATION_MS, type Leadership, type OnLead, RENEW_MS, TRUST_MS } from './leadership.ts';
import { LeaseClient, microTime } from './lease-client.ts';
import { ALL_SHARDS, NO_SHARDS, type Shards } from './shards.ts';

const POLL_MS = 1000;

/** Leader election: one replica runs every cluster. */
export class Lease implements Leadership {
  readonly #client: LeaseClient;
  readonly #candidate: Candidate;
  readonly #log: Logger;
  #trustedUntil = 0;
  #seen?: { lease: Live<'Lease'>; at: number };

  constructor(connection: Connection, candidate: Candidate, log: Logger) {
    this.#client = new LeaseClient(connection, candidate);
    this.#candidate = candidate;
    this.#log = log;
  }

  get held(): boolean {
    return performance.now() < this.#trustedUntil;
  }

  get shards(): Shards {
    return this.held ? ALL_SHARDS : NO_SHARDS;
  }

  async run(signal: AbortSignal, onLead: OnLead): Promise<void> {
    let leading = false;
    const report = (): void => {
      if (leading === this.held) return;
      leading = !leading;
      void onLead(leading ? ALL_SHARDS : NO_SHARDS);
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

  async release(): Promise<void> {
    const lease = this.#seen?.lease;
    if (!this.held || !lease) return;
    this.#trustedUntil = 0;
    await this.#client.write(lease, { ...lease.spec, holderIdentity: '' });
  }

  /** A leader writes without reading first, which is refused if anyone else has written since. */
  #claim(): Promise<void> {
    return this.held ? this.#write(this.#seen?.lease).catch(() => this.#claimIfFree()) : this.#claimIfFree();
  }

  async #claimIfFree(): Promise<void> {
    const lease = await this.#client.read();
    if (this.#isFree(lease)) await this.#write(lease);
  }

  async #write(lease: Live<'Lease'> | undefined): Promise<void> {
    const { identity } = this.#candidate;
    const holder = lease?.spec?.holderIdentity;
    const started = performance.now();
    const now = microTime();
    const takeover = { acquireTime: now, leaseTransitions: (lease?.spec?.leaseTransitions ?? -1) + 1 };
    const spec = { ...(holder === identity ? lease?.spec : takeover), holderIdentity: identity, renewTime: now };
    const written = await this.#client.write(lease, spec);
    this.#seen = { lease: written, at: started };
    this.#trustedUntil = started + TRUST_MS;
  }

  #isFree(lease: Live<'Lease'> | undefined): boolean {
    if (lease && lease.metadata.resourceVersion !== this.#seen?.lease.metadata.resourceVersion) {
      this.#seen = { lease, at: performance.now() };
    }
    // A Lease that was deleted still binds us to whoever held it last.
    const holder = this.#seen?.lease.spec?.holderIdentity;
    if (!this.#seen || !holder || holder === this.#candidate.identity) return true;
    this.#trustedUntil = 0;
    return performance.now() - this.#seen.at >= DURATION_MS;
  }
}
