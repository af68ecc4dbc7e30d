import { z } from 'zod';
import { cel, type CelRule, entryName, objectName, patterned, portNumber } from '../common/fields.ts';
import { hostRole } from './cluster-status.ts';
import { METRICS_PORT, PATRONI_PORT } from './names.ts';

const BYTE = '(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])';
const IPV4 = `${BYTE}([.]${BYTE}){3}`;

const unprivilegedPort = z.int().min(1024).max(65535);

const member = z.strictObject({
  name: entryName(11).describe('Its instance is `CLUSTER-NAME`.'),
  address: patterned(`^${IPV4}$`, 15, 'must be an IPv4 address').describe(
    'By which the operator, the other members and clients reach it.',
  ),
  ssh: z
    .strictObject({ port: portNumber.default(22).describe("sshd's port.") })
    .prefault({})
    .describe('How it is reached.'),
  role: hostRole.default('instance').describe('A `readReplica` is never promoted. A `witness` only votes in etcd.'),
  credentialsSecret: objectName.optional().describe('In place of that of `hosts`.'),
});

const virtualIP = z.strictObject({
  address: patterned(
    `^${IPV4}/([89]|[12][0-9]|3[0-2])$`,
    18,
    'must be an IPv4 address with a prefix, as in /24',
  ).describe("A free address in the members' network."),
  interface: patterned('^[A-Za-z0-9_][-A-Za-z0-9_.]*$', 15, 'must be the name of a network interface')
    .optional()
    .describe("Default: on each host, the one in the address's network."),
  routerID: z.int().min(1).max(255).optional().describe("VRRP's. Default: the address's last byte."),
});
export type VirtualIP = z.output<typeof virtualIP>;

const fixed = (field: string): CelRule => ({
  rule: 'self == oldSelf',
  message: `${field} is fixed once the cluster is made`,
});

export const hostsSection = z
  .strictObject({
    credentialsSecret: objectName.optional().describe('Has `username`, `privateKey` or `password`, and `knownHosts`.'),
    dataPath: patterned(
      '^(/[A-Za-z0-9_][-A-Za-z0-9_.]*){2,}$',
      128,
      'must be a path such as /var/lib/howdah',
      fixed('dataPath'),
    )
      .default('/var/lib/howdah')
      .describe("A directory on each host that is this cluster's alone. It cannot be changed."),
    ports: z
      .strictObject({
        patroni: unprivilegedPort.default(PATRONI_PORT).describe("Patroni's API."),
        etcd: unprivilegedPort.default(2379).describe("etcd's, for clients."),
        etcdPeer: unprivilegedPort.default(2380).describe("etcd's, for its peers."),
        metrics: unprivilegedPort.default(METRICS_PORT).describe('That of `monitoring`.'),
      })
      .meta(cel(fixed('ports')))
      .prefault({})
      .describe('For hosts that another cluster runs on too. They cannot be changed.'),
    members: z
      .array(member)
      .min(1)
      .max(16)
      .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
      .describe('The hosts.'),
    virtualIPs: z
      .strictObject({
        rw: virtualIP.optional().describe('It follows the primary.'),
        ro: virtualIP.optional().describe('It is on a healthy replica, or on the primary when there is none.'),
      })
      .prefault({})
      .describe("Without them, published Secrets name every member's address."),
  })
  .meta(
    cel(
      {
        rule: "self.members.exists(m, m.role == 'instance')",
        fieldPath: '.members',
        message: 'one member at least must have the role instance',
      },
      {
        rule: 'self.members.all(m, self.members.exists_one(other, other.address == m.address))',
        fieldPath: '.members',
        message: 'two members have one address',
      },
      {
        rule: 'has(self.credentialsSecret) || self.members.all(m, has(m.credentialsSecret))',
        fieldPath: '.credentialsSecret',
        message: 'it is required, unless each member has its own',
      },
      {
        rule: "self.members.all(m, (!has(self.virtualIPs.rw) || !self.virtualIPs.rw.address.startsWith(m.address + '/')) && (!has(self.virtualIPs.ro) || !self.virtualIPs.ro.address.startsWith(m.address + '/')))",
        fieldPath: '.virtualIPs',
        message: "a virtual IP cannot be a member's address",
      },
      {
        rule: '!has(self.virtualIPs.rw) || !has(self.virtualIPs.ro) || self.virtualIPs.rw.address != self.virtualIPs.ro.address',
        fieldPath: '.virtualIPs',
        message: 'rw and ro need an address each',
      },
      {
        rule: '!has(self.virtualIPs.rw) || !has(self.virtualIPs.ro) || !has(self.virtualIPs.rw.routerID) || !has(self.virtualIPs.ro.routerID) || self.virtualIPs.rw.routerID != self.virtualIPs.ro.routerID',
        fieldPath: '.virtualIPs',
        message: 'rw and ro need a routerID each',
      },
    ),
  );
export type Hosts = z.output<typeof hostsSection>;

/** The CRD gives these no default, or the API server could not tell whether they were given. */
export const POD_ONLY_FIELDS = [
  'instances',
  'readReplicas',
  'storage',
  'walStorage',
  'podTemplate',
  'serviceAccount',
  'antiAffinity',
  'disruptionBudget',
  'services',
  'poolers',
];

export const hostsRules: CelRule[] = [
  ...POD_ONLY_FIELDS.map((field) => ({
    rule: `!has(self.hosts) || !has(self.${field})`,
    fieldPath: `.${field}`,
    message: `${field} is for pods, and cannot be given with hosts`,
  })),
  {
    rule: 'has(self.hosts) || has(self.storage)',
    fieldPath: '.storage',
    reason: 'FieldValueRequired',
    message: 'is required, unless the cluster runs on hosts',
  },
  {
    rule: 'has(self.hosts) == has(oldSelf.hosts)',
    fieldPath: '.hosts',
    message: 'a cluster cannot move between pods and hosts: make a standby cluster on the other, and promote that',
  },
  {
    rule: '!has(self.hosts) || self.backup.repositories.all(r, !has(r.volume))',
    fieldPath: '.backup.repositories',
    message: 'a repository on a volume is for pods, and cannot be given with hosts',
  },
  {
    rule: '!has(self.hosts) || self.port >= 1024',
    fieldPath: '.port',
    message: 'on hosts it must be 1024 or more, since PostgreSQL does not run as root',
  },
];
