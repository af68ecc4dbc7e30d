import { hash } from 'node:crypto';

/** The same seed gives the same choices. */
export class Random {
  #seed;
  #draws = 0;

  constructor(seed) {
    this.reseed(seed);
  }

  reseed(seed) {
    this.#seed = seed;
    this.#draws = 0;
  }

  next() {
    return hash('sha1', `${this.#seed} ${this.#draws++}`, 'buffer').readUInt32BE() / 2 ** 32;
  }

  between(least, most) {
    return least + this.next() * (most - least);
  }

  chance(probability) {
    return this.next() < probability;
  }

  pick(items) {
    return items[Math.floor(this.next() * items.length)];
  }
}
