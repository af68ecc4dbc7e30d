import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { parseEnv } from 'node:util';
import { requestsSince } from '../audit-log.ts';
import { api, run } from '../support.ts';
import { type Side, treeOf } from './side.ts';

const STATE = process.env.HOWDAH_LOCAL_STATE ?? '';
const KUBECONFIG = `${STATE}/operator.kubeconfig`;
const PORT = 18_080;

/** Gives the operator the chart's rights. With no controllers, its Deployment stays empty. */
export async function installChart(side: Side): Promise<void> {
  await run('helm', [
    'install',
    'howdah',
    `${treeOf(side)}/charts/howdah`,
    '--namespace',
    'howdah-system',
    '--create-namespace',
  ]);
  await run('kubectl', ['wait', '--for', 'condition=Established', '--filename', `${treeOf(side)}/crds`]);
  const token = await run('kubectl', [
    'create',
    'token',
    'howdah',
    '--namespace',
    'howdah-system',
    '--duration',
    '12h',
  ]);
  const config = JSON.parse(api.config.exportConfig()) as { users: object[] };
  const users = config.users.map((user) => ({ ...user, user: { token } }));
  await writeFile(KUBECONFIG, JSON.stringify({ ...config, users }), { mode: 0o600 });
}

/** The built operator, as a process on the image's Node.js. It leaves its log, and any profile, in `dist/bench`. */
export class Operator {
  readonly profile: string;
  readonly #startedAt = new Date().toISOString();
  readonly #process: ChildProcess;
  readonly #log: string;

  constructor(side: Side, name: string, isProfiled: boolean) {
    this.profile = `dist/bench/${side}-${name}.cpuprofile`;
    this.#log = `dist/bench/${side}-${name}.log`;
    const dockerfile = readFileSync(`${treeOf(side)}/Dockerfile`, 'utf8');
    const args = [
      ...(dockerfile.match(/(?<=")--[^"]+/g) ?? []),
      ...(isProfiled ? ['--cpu-prof', '--cpu-prof-dir=.', `--cpu-prof-name=${this.profile}`] : []),
      `${treeOf(side)}/dist/howdah.mjs`,
      'operator',
      '--port',
      String(PORT),
      '--debug-port',
      '0',
    ];
    this.#process = spawn(process.env.HOWDAH_IMAGE_NODE ?? process.execPath, args, {
      env: { ...parseEnv(dockerfile.match(/(?<=^ENV ).*/gm)?.join('\n') ?? ''), KUBECONFIG },
      stdio: ['ignore', openSync(this.#log, 'w'), 'inherit'],
    });
    process.once('exit', () => this.#process.kill());
  }

  /** By its log, since polling its metrics would be a load of its own. */
  async running(): Promise<number> {
    return new Set(await this.#logged(/"cluster":"[^"]+","state":"Running"/g)).size;
  }

  async leasesLost(): Promise<number> {
    return (await this.#logged(/Lost the Lease/g)).length;
  }

  async cpuSeconds(): Promise<number> {
    const [user, system] = (await this.#read('stat')).split(' ').slice(13, 15);
    return (Number(user) + Number(system)) / 100;
  }

  async peakMiB(): Promise<number> {
    return Number(/VmHWM:\s+(\d+)/.exec(await this.#read('status'))?.[1]) / 1024;
  }

  /** Since it started, by the API server's audit log, and apart from its Lease. */
  async writes(): Promise<string[]> {
    return (await requestsSince(this.#startedAt, '"verb":"(create|update|patch|delete)"'))
      .filter(({ requestURI }) => !requestURI.includes('/leases'))
      .map(({ verb, requestURI }) => `${verb} ${requestURI}`);
  }

  async stop(): Promise<void> {
    this.#process.kill();
    await once(this.#process, 'exit');
  }

  async #logged(pattern: RegExp): Promise<string[]> {
    return (await readFile(this.#log, 'utf8')).match(pattern) ?? [];
  }

  #read(file: string): Promise<string> {
    return readFile(`/proc/${this.#process.pid}/${file}`, 'utf8');
  }
}
