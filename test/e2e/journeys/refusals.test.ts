import { describe, expect } from 'vitest';
import { manifestOf } from '../support/database.ts';
import { apply } from '../support/kube.ts';
import { ownedParameters } from '../support/product.ts';
import { test } from '../support/sandbox.ts';

const storage = { size: '1Gi' };
const attempt = (spec, name = 'db') => apply(manifestOf(name, 'default', { storage, ...spec }), '--dry-run=server');
const hosts = { credentialsSecret: 'none', members: [{ name: 'a', address: '10.77.0.29' }] };
const FOR_PODS = {
  instances: 2,
  readReplicas: [],
  podTemplate: {},
  serviceAccount: {},
  antiAffinity: {},
  disruptionBudget: {},
  services: [],
  poolers: [],
};
const many = (count, value) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`k${index}`, value]));

describe('kubectl apply', () => {
  test.for([
    ['a malformed size', { storage: { size: '10 gigs' } }, /spec\.storage\.size.*must be a quantity/],
    ['a size in bytes by mistake', { storage: { size: 10 } }, /spec\.storage\.size.*256Mi or more/],
    [
      'a malformed request',
      { resources: { requests: { memory: '1GB' } } },
      /spec\.resources\.requests\.memory.*"1GB".*should match/,
    ],
    ['no storage', { storage: undefined }, /spec\.storage: Required/],
    ['zero instances', { instances: 0 }, /spec\.instances.*greater than or equal to 1/],
    [
      'strict replication with nobody to replicate to',
      { instances: 1, replication: { mode: 'strict' } },
      /spec\.replication\.mode.*2 instances/,
    ],
    ['a misspelt field', { instanses: 3 }, /unknown field "spec\.instanses"/],
    ['a line break in a parameter', { parameters: { work_mem: '1MB\nfsync = off' } }, /spec\.parameters\.work_mem/],
    ['a list for a parameter', { parameters: { search_path: ['a', 'b'] } }, /spec\.parameters\.search_path/],
    ['a line break in hba', { hba: ['a\nb'] }, /spec\.hba\[0\]/],
    [
      'a malformed window',
      { maintenanceWindows: [{ start: '1am', end: '02:00' }] },
      /maintenanceWindows\[0\]\.start.*time of day/,
    ],
    [
      'an unknown day',
      { maintenanceWindows: [{ days: ['Caturday'], start: '01:00', end: '02:00' }] },
      /days\[0\].*"Sat"/,
    ],
    [
      'an unknown zone',
      { maintenanceWindows: [{ start: '01:00', end: '02:00', timeZone: 'Mars/Olympus' }] },
      /timeZone.*Mars\/Olympus/,
    ],
    ['a malformed delay', { readReplicas: [{ name: 'late', applyDelay: 'soon' }] }, /applyDelay.*"soon"/],
    [
      'a delay that is too long',
      { readReplicas: [{ name: 'late', applyDelay: '30d' }] },
      /applyDelay.*24 days at most/,
    ],
    ['two groups of one name', { readReplicas: [{ name: 'a' }, { name: 'a' }] }, /readReplicas\[1\].*Duplicate/],
    ['growTo below size', { storage: { size: '2Gi', growTo: '1Gi' } }, /growTo.*less than size/],
    ['an unknown target', { services: [{ name: 'x', target: 'reports' }] }, /spec\.services.*read-replica group/],
    ['a selector', { services: [{ name: 'x', spec: { selector: { a: 'b' } } }] }, /owns the selector/],
    [
      "one of Patroni's annotations",
      { inheritedMetadata: { annotations: { leader: 'me' } } },
      /inheritedMetadata\.annotations.*belong to Patroni/,
    ],
    ['two certificates', { tls: { secretName: 'a', issuerRef: { name: 'b' } } }, /secretName or issuerRef, not both/],
    ['a malformed DNS name', { tls: { dnsNames: ['db example'] } }, /dnsNames\[0\].*must be a DNS name/],
    ["the exporter's names", { monitoring: { queries: [{ name: 'pg_up', query: 'x' }] } }, /exporter's own metrics/],
    ['a Service named metrics', { monitoring: {}, services: [{ name: 'metrics' }] }, /needs the name metrics/],
    ['storage with hosts', { hosts }, /spec\.storage.*is for pods/],
    ...Object.entries(FOR_PODS).map(([field, value]) => [
      `${field} with hosts`,
      { hosts, storage: undefined, [field]: value },
      new RegExp(`spec\\.${field}.*is for pods`),
    ]),
    [
      'a name for an address',
      { storage: undefined, hosts: { ...hosts, members: [{ name: 'a', address: 'db' }] } },
      /IPv4/,
    ],
    ['a relative dataPath', { storage: undefined, hosts: { ...hosts, dataPath: '/var/../etc' } }, /dataPath/],
    ['too many parameters', { parameters: many(201, 1) }, /spec\.parameters.*at most 200/],
    ['too many hba lines', { hba: Array(257).fill('x') }, /spec\.hba.*at most 256/],
    [
      "one of Howdah's labels",
      { inheritedMetadata: { labels: { 'howdah.dev/role': 'primary' } } },
      /inheritedMetadata\.labels.*belong to Howdah/,
    ],
  ])('refuses %s', async ([, spec, message]) => {
    await expect(attempt(spec)).rejects.toThrow(message);
  });

  test('refuses each parameter that Howdah owns, whatever its type', async () => {
    const values = ['x', 1, false];
    const parameters = Object.fromEntries([...ownedParameters.keys()].map((name, index) => [name, values[index % 3]]));
    const { message } = await attempt({ parameters }).catch((error) => error);
    for (const refusal of ownedParameters.values()) expect(message).toContain(refusal);
  });

  test.for([
    [{ type: 'Rebuild' }, /spec\.instance.*need an instance/],
    [{ type: 'Failover', instance: 'db-2', dataID: '1' }, /acceptDataLoss: true/],
    [{ type: 'Failover', instance: 'db-2', acceptDataLoss: true }, /spec\.dataID/],
    [{ type: 'Reboot' }, /spec\.type.*"Restart"/],
  ])('refuses the operation %j', async ([spec, message]) => {
    const operation = { ...manifestOf('op', 'default', { cluster: 'db', ...spec }), kind: 'PostgresOperation' };
    await expect(apply(operation, '--dry-run=server')).rejects.toThrow(message);
  });

  test('takes each form of a restore target, and refuses exclusive with a name', async () => {
    const restoreTo = (target) => {
      const spec = { cluster: 'db', type: 'Restore', dataID: '1', restore: { target } };
      return apply({ ...manifestOf('op', 'default', spec), kind: 'PostgresOperation' }, '--dry-run=server');
    };
    const times = ['2030-06-05 12:00:00-01', '2030-06-05T12:00:00.000001+05:30'].map((time) => ({ time }));
    const others = [
      { xid: 745 },
      { xid: '745', exclusive: true, timeline: 'current' },
      { lsn: '0/3000060', timeline: 2 },
    ];
    for (const target of [...times, ...others]) expect(await restoreTo(target)).toMatch(/created/);
    await expect(restoreTo({ name: 'point', exclusive: true })).rejects.toThrow(/exclusive/);
  });

  test('refuses a name that its children could not have', async () => {
    await expect(attempt({}, 'a'.repeat(41))).rejects.toThrow(/metadata\.name is too long.*40/);
    await expect(attempt({}, 'a.b')).rejects.toThrow(/metadata\.name must start with a letter and have no dots/);
    expect(await attempt({}, 'a'.repeat(40))).toMatch(/created/);
  });

  test('takes any edit of version and initdb while there is no data', async ({ create }) => {
    const db = await create({ storage: { size: '1Gi', className: 'missing' } });
    await db.edit({ version: 18 });
    await db.shows({ image: process.env.HOWDAH_POSTGRES_18_IMAGE });
    await db.edit({ version: 17, initdb: { locale: 'C' } });
    await db.shows({ image: process.env.HOWDAH_POSTGRES_IMAGE });
  });
});
