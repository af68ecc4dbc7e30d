import { expect } from 'vitest';
import { Database, manifestOf, SMALL } from './database.ts';
import { apply, eventually, local, run } from './kube.ts';
import { shellWord } from './product.ts';
import { borrowSecrets } from './secrets.ts';

export const ADDRESSES = { a: '10.77.0.21', b: '10.77.0.22', c: '10.77.0.23', d: '10.77.0.24' };
export const member = (name, more) => ({ name, address: ADDRESSES[name], ...more });

const HOME = `${process.env.HOWDAH_LOCAL_STATE}/hosts`;
/** As `scripts/local ssh`, with the key exchange that takes the least time. */
const SSH = [
  '-F',
  'none',
  '-i',
  `${HOME}/client-key`,
  `-oUserKnownHostsFile=${HOME}/known_hosts`,
  '-oGlobalKnownHostsFile=none',
  '-oBatchMode=yes',
  '-oConnectTimeout=3',
  '-oKexAlgorithms=curve25519-sha256',
];

/** Runs a line of shell there, as root. */
export const onHost = (name, line, stdin) => run('ssh', [...SSH, `root@${ADDRESSES[name]}`, line], stdin);

/** Cuts, heals, powers off or powers on each of them. */
export const onEachHost = (verb, names) => Promise.all(names.map((name) => local(verb, ADDRESSES[name])));

/** A PostgresCluster on the local hosts. Clusters that run at the same time need different `slot`s. */
export class HostedDatabase extends Database {
  constructor(namespace, name, slot) {
    super(namespace, name);
    this.dataPath = `/var/lib/${namespace}-${name}`;
    this.port = 5432 + 10 * slot;
    this.ports = { patroni: 8008 + slot, etcd: 2379 + 10 * slot, etcdPeer: 2380 + 10 * slot, metrics: 9187 + slot };
    this.vips = { rw: `10.77.0.${100 + 2 * slot}`, ro: `10.77.0.${101 + 2 * slot}` };
  }

  /** With `instances: 2`, the third member is a witness. */
  specOf({ instances = 2, hosts, ...spec }) {
    const members = ['a', 'b', 'c'].map((name, index) => member(name, index < instances ? {} : { role: 'witness' }));
    const virtualIPs = { rw: { address: `${this.vips.rw}/24` }, ro: { address: `${this.vips.ro}/24` } };
    const { dataPath, port, ports } = this;
    return {
      port,
      resources: SMALL.resources,
      ...spec,
      hosts: { credentialsSecret: 'hosts', dataPath, ports, members, virtualIPs, ...hosts },
    };
  }

  async apply(spec, metadata) {
    if (!(await this.get('Secret', 'hosts'))) await borrowSecrets(this.namespace, 'hosts', 'hosts-password');
    await apply(manifestOf(this.name, this.namespace, this.specOf(spec), { labels: this.labels, ...metadata }));
    return this;
  }

  /** Leaves nothing on the hosts, whatever became of the test. */
  async clear() {
    if (await this.resource()) await this.delete();
    const ids = `docker ps -aq --filter label=howdah.dev/data-path=${this.dataPath}`;
    const line = `${ids} | xargs -r docker stop -t 3 | xargs -r docker rm; umount --lazy ${this.dataPath}; rm -rf ${this.dataPath}`;
    await Promise.all(Object.keys(ADDRESSES).map((name) => onHost(name, line)));
  }

  memberOf = (instance) => instance.slice(this.name.length + 1);
  container = (instance) => `howdah.${this.namespace}.${instance}-0`;
  /** A line for a host's shell. */
  etcdctl = (words) => `docker exec howdah.${this.namespace}.${this.name}.etcd etcdctl ${words}`;

  exec(instance, command, stdin) {
    const line = ['docker', 'exec', '-i', this.container(instance), ...command].map(shellWord).join(' ');
    return onHost(this.memberOf(instance), line, stdin);
  }

  async containersOn(name, options = '') {
    const filter = `--filter label=howdah.dev/data-path=${this.dataPath}`;
    const listed = await onHost(name, `docker ps ${filter} ${options} --format '{{.Label "howdah.dev/name"}}'`);
    return listed.split('\n').filter(Boolean).sort();
  }

  async incarnations() {
    const of = async ({ name }) => [
      name,
      await onHost(
        this.memberOf(name),
        `docker inspect -f '{{.Id}} {{.State.StartedAt}}' ${this.container(name)}`,
      ).catch(() => undefined),
    ];
    const found = await Promise.all((await this.resource()).status.instances.map(of));
    return Object.fromEntries(found.filter(([, incarnation]) => incarnation));
  }

  async volumes() {
    const listed = await Promise.all(
      Object.keys(ADDRESSES).map((name) => onHost(name, `ls ${this.dataPath}/volumes || true`)),
    );
    return listed.flatMap((lines) => lines.split('\n')).filter(Boolean);
  }

  /** The members that hold a virtual IP. */
  async holders(vip, among = Object.keys(ADDRESSES)) {
    const holds = async (name) =>
      (await onHost(name, 'ip -brief address')).includes(` ${this.vips[vip]}/`) ? name : [];
    return (await Promise.all(among.map(holds))).flat();
  }

  voters(via, expected) {
    return eventually(async () => {
      const listed = await onHost(via, this.etcdctl('member list'));
      const found = listed.split('\n').map((line) => line.split(', ').filter((_, index) => index === 2 || index === 5));
      expect(Object.fromEntries(found)).toEqual(Object.fromEntries(expected.map((name) => [ADDRESSES[name], 'false'])));
    });
  }

  async connectionOptions(service = 'rw') {
    const { ssl, ...options } = await super.connectionOptions();
    const host = service === 'rw' ? options.host : this.vips[service];
    return { ...options, host, ssl: { ca: ssl.ca, host } };
  }

  async describe() {
    const logs = `for id in $(docker ps -aq --filter label=howdah.dev/data-path=${this.dataPath}); do
      docker ps -a --filter id=$id --format '== {{.Names}} {{.Status}}'; docker logs $id 2>&1 | grep -v '"info"' | tail -n 6 | cut -c1-250; done`;
    return (await Promise.all(Object.keys(ADDRESSES).map((name) => onHost(name, logs).catch(String)))).join('\n');
  }
}
