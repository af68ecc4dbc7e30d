import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import type { ProbeOutput } from '../../src/api/postgres/contract/commands.ts';
import { attributesOf } from '../../src/api/postgres/role-spec.ts';
import type { Catalog } from '../../src/postgres/access-catalog.ts';
import { create, patch } from '../support.ts';
import { loadedSettings, NODE, reportSettings } from './members.ts';
import type { Side } from './side.ts';

const ADDRESS = '10.77.0.1';
const CHANNEL = { stdin: 0, stdout: 1, status: 3, close: 255 };

/** Answers the commands that the operator runs in pods, as a healthy PostgreSQL would. The API server relays them. */
export class SimulatedKubelet {
  /** Commands in these clusters never end. */
  readonly stuck = new Set<string>();
  /** The clusters in which one has hung. */
  readonly hung = new Set<string>();
  commands = 0;
  /** How many of them were no mere reading. */
  changes = 0;
  readonly #verifiers = new Map<string, string>();
  readonly #side: Side;

  constructor(side: Side) {
    this.#side = side;
  }

  async start(): Promise<void> {
    // The API server's own certificate is the only one for this address.
    const file = (name: string): Buffer => readFileSync(`${process.env.HOWDAH_LOCAL_STATE}/pki/${name}`);
    const server = createServer({ cert: file('api.crt'), key: file('api.key') });
    new WebSocketServer({ server }).on('connection', (socket, { url = '' }) => this.#serve(socket, url));
    await once(server.listen(0, ADDRESS), 'listening');
    await create('Node', undefined, { metadata: { name: NODE } });
    const status = {
      addresses: [{ type: 'InternalIP', address: ADDRESS }],
      daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
      conditions: [{ type: 'Ready', status: 'True' }],
    };
    await patch({ kind: 'Node', name: NODE }, { status }, '/status');
  }

  #serve(socket: WebSocket, url: string): void {
    const { pathname, searchParams } = new URL(url, 'https://kubelet');
    const pod = pathname.split('/')[3] ?? '';
    const cluster = pod.replace(/-\d+-0$/, '');
    this.commands++;
    socket.on('error', () => undefined);
    if (this.stuck.has(cluster)) return void this.hung.add(cluster);
    const send = (channel: number, text: string): void =>
      socket.send(Buffer.concat([Buffer.of(channel), Buffer.from(text)]));
    let input = '';
    const finish = async (): Promise<void> => {
      send(CHANNEL.stdout, await this.#outputOf(cluster, pod, searchParams.getAll('command'), input));
      send(CHANNEL.status, JSON.stringify({ status: 'Success' }));
      socket.close();
    };
    if (!searchParams.has('input')) return void finish();
    socket.on('message', (data: Buffer) => {
      if (data[0] === CHANNEL.close) void finish();
      else if (data[0] === CHANNEL.stdin) input += data.subarray(1).toString();
    });
  }

  async #outputOf(cluster: string, pod: string, command: string[], input: string): Promise<string> {
    if (command.includes('howdah-probe')) return JSON.stringify(await this.#probe(cluster, pod));
    if (input.includes('FROM pg_authid')) return JSON.stringify(this.#catalog(cluster));
    if (input.includes('pg_is_in_recovery()') || input.includes('\\gexec')) return '';
    this.changes++;
    if (command.includes('howdah-patroni')) return JSON.stringify({ ok: true, text: 'reload scheduled' });
    const [verifier] = /SCRAM-SHA-256\$[^']+/.exec(input) ?? [];
    if (verifier) this.#verifiers.set(cluster, verifier);
    return '';
  }

  async #probe(cluster: string, pod: string): Promise<ProbeOutput> {
    const settingsVersion = await loadedSettings(cluster);
    // Every change of the settings is followed by a probe, which saves watching them.
    if (this.#side === 'current') await reportSettings(pod, settingsVersion);
    const server = { settingsVersion, pendingRestart: [], slots: [], databases: ['app', 'postgres'], libraries: [] };
    return { diskBytes: 2 ** 30, usedBytes: 2 ** 26, walBytes: 2 ** 25, busy: false, server };
  }

  #catalog(cluster: string): Catalog {
    const verifier = this.#verifiers.get(cluster);
    if (!verifier) return { roles: [], databases: [] };
    const attributes = attributesOf([]);
    return {
      roles: [
        {
          name: 'app',
          attributes,
          verifier,
          connectionLimit: -1,
          person: false,
          isSecondLogin: false,
          grants: [],
          settings: [],
          tiedTo: ['app'],
        },
      ],
      databases: [{ name: 'app', owner: 'app' }],
    };
  }
}
