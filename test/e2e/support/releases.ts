import { existsSync, readFileSync } from 'node:fs';
import { run } from './kube.ts';

/** A commit that users may still run, as `scripts/local up --with past-releases` has built it. */
class Release {
  constructor(commit) {
    this.commit = commit.slice(0, 7);
  }

  #built(name) {
    const path = `${process.env.HOWDAH_PAST_RELEASES}/${this.commit}/${name}`;
    if (!existsSync(path)) throw new Error(`${this.commit} is not built: run scripts/local up --with past-releases`);
    return path;
  }

  /** Of a file in its tree. */
  path = (file) => `${this.#built('tree')}/${file}`;

  /** Its `howdah` command, as a program and the first arguments. */
  get command() {
    return ['node', this.#built('dist/howdah.mjs')];
  }

  howdah(args, input) {
    const [program, ...first] = this.command;
    return run(program, [...first, ...args], input);
  }

  get operatorImage() {
    return readFileSync(this.#built('operator.reference'), 'utf8').trim();
  }

  /** Every node and host has it, so `spec.image` may name it. */
  get postgresImage() {
    return readFileSync(this.#built('postgres.reference'), 'utf8').trim();
  }
}

/** Oldest first. */
export const RELEASES = readFileSync('local/releases.txt', 'utf8')
  .trim()
  .split('\n')
  .map((commit) => new Release(commit));

/** The oldest PostgreSQL image that a user's cluster may still run, for `spec.image`. */
export const releasedImage = () => RELEASES[0].postgresImage;

/** The working tree, where a test asks the same of it as of a release. */
export const WORKING_TREE = {
  path: (file) => file,
  command: ['howdah'],
  howdah: (args, input) => run('howdah', args, input),
};
