import { z } from 'zod';
import { snapshot } from './backup.ts';

// What passes between the operator and images/redis. Whatever is added must be optional, since groups keep their image.

const address = z.tuple([z.string(), z.int()]);

/** How new a copy of the data is. The epoch is Sentinel's, and rises with each new master. */
const position = z.object({ epoch: z.int(), offset: z.number(), wasMaster: z.boolean() });

export type Position = z.output<typeof position>;

/** The annotation in which a server or a Sentinel says how it is. */
export const memberReport = z.object({
  state: z.string(),
  /** New whenever it starts, or finds or loses a master. */
  incarnation: z.string(),
  configVersion: z.string().optional(),
  epoch: z.int().default(0),
  role: z.string().optional(),
  /** The Sentinels agree that it is the master. */
  isConfirmed: z.boolean().optional(),
  /** Of a master: the replicas that are in sync, and how far those are behind that are more than a little. */
  replicas: z.array(z.string()).default([]),
  lags: z.record(z.string(), z.number()).default({}),
  writeRefusal: z.string().optional(),
  /** Of a replica whose link is up. */
  follows: z.string().optional(),
  /** Of a replica that has no master: whether Sentinel may still promote it. */
  isPromotable: z.boolean().optional(),
  /** Of a server that waits or has no master, unless it has no data. */
  position: position.optional(),
  /** Of a master that copies another server. `isCopied` holds once it has all of that one's keys on its disk. */
  upstream: z
    .object({ id: z.string(), isCopied: z.boolean(), isSyncing: z.boolean(), problem: z.string().optional() })
    .optional(),
  /** It has not answered for a minute on end. */
  isHung: z.boolean().optional(),
  hasDamagedData: z.boolean().optional(),
  pendingRestart: z.array(z.string()).default([]),
  settingsProblem: z.string().optional(),
  disk: z.object({ diskBytes: z.number(), usedBytes: z.number(), isFull: z.boolean() }).optional(),
});

export type MemberReport = z.output<typeof memberReport>;

/** The annotation that lets one server become the master with no Sentinel's word. */
export const redisGate = z.object({ incarnation: z.string(), epoch: z.int() });

/** `address` is that of its own Service. With `isExposed`, it announces its node's address and its node port. */
const peer = z.object({ name: z.string(), address, nodePort: z.int().optional(), nodeHost: z.string().optional() });

/** A server that the master is to copy. One with no `login` is Howdah's own, and takes the group's. */
const upstream = z.object({
  id: z.string(),
  address,
  login: z.object({ username: z.string(), password: z.string(), ca: z.string().optional() }).optional(),
});

export type Upstream = z.output<typeof upstream>;

const aclUsers = z.record(z.string(), z.array(z.string()));

/** The file that every pod mounts. */
export const groupFile = z.object({
  version: z.string(),
  masterName: z.string(),
  serverLabels: z.record(z.string(), z.string()),
  /** No server starts before a trial has accepted some settings, and the source of its first keys is there. */
  isAccepted: z.boolean(),
  tls: z.object({ certificate: z.string(), key: z.string(), ca: z.string() }).optional(),
  isExposed: z.boolean(),
  upstream: upstream.optional(),
  /** One of those three is changing, which a Sentinel could take for the master's death. So failover is off. */
  isSwitching: z.boolean(),
  hasMetrics: z.boolean(),
  adminPassword: z.string(),
  servers: z.array(peer),
  sentinels: z.array(peer),
  settings: z.record(z.string(), z.string()),
  users: aclUsers,
  sentinel: z.object({ quorum: z.int(), settings: z.record(z.string(), z.string()), users: aclUsers }),
});

export type GroupFile = z.output<typeof groupFile>;

/** What `howdah-try` prints. */
export const trialRefusals = z.object({
  settings: z.string().optional(),
  users: z.record(z.string(), z.string()),
  /** Those of `changed` that a running server cannot take. */
  immutable: z.array(z.string()).default([]),
});

export type TrialRefusals = z.output<typeof trialRefusals>;

/** What `howdah-task` leaves as its container's termination message, if it succeeds. */
export const taskResult = z.object({ message: z.string(), backup: snapshot.optional() });

export type TaskResult = z.output<typeof taskResult>;
