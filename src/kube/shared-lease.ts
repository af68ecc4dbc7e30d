import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Logger } from 'pino';
import { z } from 'zod';
import type { Live } from '../api/common/objects.ts';
import { memoizeLast } from '../lib/memoize.ts';
import { messageOf } from '../lib/message.ts';
import { readJson } from '../lib/read-json.ts';
import { type Connection, hasStatus } from './connection.ts';
import { type Candidate, DURATION_MS, type Leadership, type OnLead, RENEW_MS, TRUST_MS } from './leadership.ts';
import { LeaseClient, microTime } from './lease-client.ts';
import { NO_SHARDS, type Shards, shardsFor } from './shards.ts';

/** It stands for all holders, so that an operator which does not share waits until they have gone. */
const SHARED = 'shared';
const HOLDERS = 'howdah.dev/holders';
/** Replicas that start together learn of each other first, or the quickest would load the whole fleet. */
const JOIN_MS = 3000;
const CONFLICT_PAUSE_MS = 300;

const holders = z.record(z.string(), z.object({ renewTime: z.string(), shards: z.array(z.number()) }));
type Holders = z.output<typeof holders>;

/** By their identities. Undefined unless the Lease is shared. */
export const holdersOf = (lease?: Live<'Lease'>): Holders | undefined =>
  lease?.spec?.holderIdentity === SHARED ? readJson(holders, lease.metadata.annotations?.[HOLDERS]) : undefined;

const wantedBy = memoizeLast(({ identity }: Candidate, everyone: string[]) => shardsFor(identity, everyone));

/**
 * One Lease that lists each replica's shards. Every write names the version that it has read, so no shard is ever
 * listed twice. A replica gives one up only after its work on it has ended, and loses it only after its trust has.
 */
export class SharedLease implements Leadership {
  readonly #client: LeaseClient;
  readonly #candidate: Candidate;
  readonly #log: Logger;
  #shards = NO_SHARDS;
  #trustedUntil = 0;
  #joinedAt?: number;
  /** Those that work may still go on in: the last that were told, and earlier ones until their end is confirmed. */
  readonly #inUse = new Set<Shards>();
  /** Since when, by this process's own clock, the Lease and each holder's entry have stayed as they are. */
  #seen = new Map<string, { value?: string; at: number }>();

  constructor(connection: Connection, candidate: Candidate, log: Logger) {
    this.#client = new LeaseClient(connection, candidate);
    this.#candidate = candidate;
    this.#log = log;
  }

  get shards(): Shards {
    return performance.now() < this.#trustedUntil ? this.#shards : NO_SHARDS;
  }

  async run(signal: AbortSignal, onLead: OnLead): Promise<void> {
    let told = NO_SHARDS;
    const tell = (): void => {
      const [before, now] = [told, this.shards];
      if (isDeepStrictEqual(before, now)) return;
      told = new Set(now);
      this.#inUse.add(told);
      const earlier = [...this.#inUse].filter((each) => each !== told);
      void onLead(told).then(() => earlier.forEach((each) => this.#inUse.delete(each)));
    };
    while (!signal.aborted) {
      tell();
      const started = performance.now();
      let pauseMs = RENEW_MS;
      try {
        await this.#renew(started);
      } catch (error) {
        if (hasStatus(error, 409)) pauseMs = Math.random() * CONFLICT_PAUSE_MS;
        else this.#log.warn({ error: messageOf(error) }, 'could not reach the Lease');
      }
      if (!signal.aborted) tell();
      await sleep(Math.max(0, started + pauseMs - performance.now()), undefined, { signal }).catch(() => undefined);
    }
  }

  async release(attempts = 5): Promise<void> {
    this.#trustedUntil = 0;
    const lease = await this.#client.read();
    const { [this.#candidate.identity]: own, ...others } = holdersOf(lease) ?? {};
    if (!own) return;
    await this.#write(lease, others).catch((error: unknown) =>
      hasStatus(error, 409) && attempts > 1 ? this.release(attempts - 1) : Promise.reject(error),
    );
  }

  async #renew(started: number): Promise<void> {
    const { identity } = this.#candidate;
    const lease = await this.#client.read();
    const living = this.#livingHolders(lease);
    if (!living) {
      // One that does not share has made the Lease anew.
      if (lease) this.#trustedUntil = 0;
      return;
    }
    const { [identity]: own, ...others } = living;
    // After an outage, the others may seem dead only because they are not back yet.
    if (!own || started >= this.#trustedUntil) [this.#trustedUntil, this.#joinedAt] = [0, started];
    const taken = new Set(Object.values(others).flatMap(({ shards }) => shards));
    const hasJoined = started - (this.#joinedAt ?? started) >= JOIN_MS;
    const wanted = hasJoined ? wantedBy(this.#candidate, Object.keys(others).sort()) : NO_SHARDS;
    const held = new Set([...wanted].filter((shard) => !taken.has(shard)));
    const ending = (own?.shards ?? []).filter((shard) => [...this.#inUse].some((each) => each.has(shard)));
    const shards = [...new Set([...held, ...ending])];
    await this.#write(lease, { ...others, [identity]: { renewTime: microTime(), shards } });
    [this.#shards, this.#trustedUntil] = [held, started + TRUST_MS];
  }

  /** Undefined while a sole leader may have it, or while those who had a deleted one may still trust it. */
  #livingHolders(lease?: Live<'Lease'>): Holders | undefined {
    const [before, now] = [this.#seen, performance.now()];
    this.#seen = new Map();
    const hasExpired = (key: string, value?: string): boolean => {
      const last = before.get(key);
      const at = last && last.value === value ? last.at : now;
      this.#seen.set(key, { value, at });
      return now - at >= DURATION_MS;
    };
    const listed = holdersOf(lease);
    if (listed)
      return Object.fromEntries(Object.entries(listed).filter(([who, { renewTime }]) => !hasExpired(who, renewTime)));
    const isReleased = lease && !lease.spec?.holderIdentity;
    return isReleased || hasExpired('', lease?.metadata.resourceVersion) ? {} : undefined;
  }

  async #write(lease: Live<'Lease'> | undefined, all: Holders): Promise<void> {
    const spec = { holderIdentity: Object.keys(all).length > 0 ? SHARED : '', renewTime: microTime() };
    await this.#client.write(lease, spec, { [HOLDERS]: JSON.stringify(all) });
  }
}
