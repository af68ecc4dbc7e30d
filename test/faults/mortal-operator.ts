import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { kubectl, remove } from '../e2e/support/kube.ts';
import { startProxy } from '../e2e/support/proxy.ts';

/** A write that is made this often by one process is a poll, and killing after each would never end. */
const MOST_REPEATS = 3;

/** Without what differs when the same write is made again. Keys, passwords and their digests are new each time. */
function gistOf({ method, url }, chunks) {
  const random = url.includes('/secrets/') ? /(?<=":")[^"]*/g : /SCRAM-SHA-256\$[^']+/g;
  const text = String(Buffer.concat(chunks)).replace(random, '');
  return `${method} ${url} ${text.replace(/"resourceVersion":"\d+"|\d{4}-\d\d-\d\dT[\d:.]+Z/g, '')}`;
}

/**
 * The built operator behind a proxy. While `mortal`, it is killed as soon as the API server has taken a write, or a
 * command in a pod has ended, and before it learns so. The next process gets past that write, to die at the next.
 */
export class MortalOperator {
  mortal = false;
  deaths = [];
  #home = mkdtempSync(`${tmpdir()}/howdah-`);
  #stopped = false;
  #life;
  #proxy;
  #loop;

  /** It runs the clusters of `namespace` that are labelled `howdah-test=NAME`. */
  static async start(namespace, name) {
    const operator = new MortalOperator();
    operator.#proxy = await startProxy();
    operator.#proxy.relay = (request, body, send) => operator.#relay(request, body, send);
    writeFileSync(`${operator.#home}/kubeconfig`, operator.#proxy.kubeconfig);
    operator.#loop = operator.#run(namespace, name);
    return operator;
  }

  async #run(namespace, name) {
    const home = `${namespace}-${name}`;
    await kubectl('create', 'namespace', home);
    const settings = JSON.stringify({
      namespaces: [namespace],
      clusterLabels: { 'howdah-test': name },
      defaultImage: process.env.HOWDAH_POSTGRES_IMAGE,
      images: { 18: process.env.HOWDAH_POSTGRES_18_IMAGE },
    });
    const args = ['operator', '--settings', settings, '--lease-namespace', home, '--port=0', '--debug-port=0'];
    const log = openSync(`dist/${name}-operator.log`, 'a');
    while (!this.#stopped) {
      const env = { KUBECONFIG: `${this.#home}/kubeconfig`, NODE_COMPILE_CACHE: this.#home, NODE_NO_WARNINGS: '1' };
      const child = spawn(process.env.HOWDAH_IMAGE_NODE ?? process.execPath, ['dist/howdah.mjs', ...args], {
        env,
        stdio: ['ignore', log, log],
      });
      const life = { child, made: [], turn: Promise.resolve() };
      this.#life = life;
      const [code] = await once(child, 'exit');
      if (!life.isOver) throw new Error(`the operator ended by itself, with ${code}`);
      // The next one need not wait for it to run out.
      await remove('Lease', home, 'howdah').catch(() => undefined);
    }
    await kubectl('delete', 'namespace', home, '--wait=false');
  }

  async #relay(request, body, send) {
    const life = this.#life;
    const isCommand = !!request.headers.upgrade;
    if (!isCommand && (request.method === 'GET' || request.url.includes('/leases'))) return send();
    const write = async () => {
      if (life.isOver) throw new Error('it has been killed');
      const answer = await send();
      this.#after(life, gistOf(request, body));
      return answer;
    };
    if (isCommand) return write();
    // One at a time, so that no other slips through beside the one that it dies of.
    const written = life.turn.then(write);
    life.turn = written.catch(() => undefined);
    return written;
  }

  #after(life, gist) {
    life.made.push(gist);
    const times = life.made.filter((each) => each === gist).length;
    const moment = `${times} ${gist}`;
    if (!this.mortal || life.isOver || times > MOST_REPEATS || this.deaths.includes(moment)) return;
    this.deaths.push(moment);
    this.#kill();
  }

  #kill() {
    this.#life.isOver = true;
    this.#life.child.kill('SIGKILL');
  }

  async stop() {
    this.#stopped = true;
    this.#kill();
    await this.#loop;
    this.#proxy.close();
    rmSync(this.#home, { recursive: true });
  }
}
