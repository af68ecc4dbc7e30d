import { append, hasRecord } from './data.ts';

/** An application that commits one row after another, through the primary's Service. */
export class Client {
  /** The records of the rows whose commits were acknowledged, in order. */
  acknowledged = [];
  isIdle = false;
  #world;
  #pending;
  #rows = 0;

  constructor(world) {
    this.#world = world;
  }

  step() {
    if (this.#pending) this.#awaitAcknowledgement();
    else if (!this.isIdle) this.#commit();
  }

  #commit() {
    const world = this.#world;
    const isReady = ({ status, metadata }) => !metadata.deletionTimestamp && status.conditions[0]?.status === 'True';
    const [pod] = world.labelledPrimaries().filter(isReady);
    const primary = world.primaries().find(({ name }) => name === pod?.metadata.name);
    if (primary) this.#pending = { primary, record: append(primary.data, { row: ++this.#rows }) };
  }

  #awaitAcknowledgement() {
    const { primary, record } = this.#pending;
    const world = this.#world;
    const isConnected = world.primaries().includes(primary) && hasRecord(primary.data, record);
    const confirms = (name) => world.members().some((member) => member.name === name && hasRecord(member.data, record));
    const lacksStandby = primary.config.synchronous_mode_strict && primary.synchronous.length === 0;
    if (isConnected && (lacksStandby || !primary.synchronous.every(confirms))) return;
    if (isConnected) this.acknowledged.push(record);
    this.#pending = undefined;
  }
}
