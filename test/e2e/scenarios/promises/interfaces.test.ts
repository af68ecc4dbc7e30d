import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { commandsOf, flagsOf, lost, newDemands, offeredBy, valuesOf } from '../../../support/compatibility.ts';
import { kubectl, run } from '../../support/kube.ts';
import { RELEASES, WORKING_TREE } from '../../support/releases.ts';

const read = (tree, file) => parse(readFileSync(tree.path(file), 'utf8'));

/** New rules that refuse only a new field, or what the API server or the operator refused before. */
const HARMLESS = [
  /has the rule: disruptionBudget is for pods/,
  /has the rule: initdb is fixed once the cluster has data/,
  /has the rule: version cannot be (lower than the data's|changed until)/,
  /has the rule: (Failover, Restore and RevertUpgrade need|only Failover and RevertUpgrade take)/,
  /has the rule: (RevertUpgrade loses every commit|only a Drill with no restore takes a version)/,
  /has the rule: (RestartImport needs|Verify, Cutover and RestartImport take|only Cutover takes|reverseHost needs)/,
  /has the rule: follow needs a connectionSecret/,
  /has the rule: (walStorage|a repository on a volume) is for pods/,
  /has the rule: (a schedule may only name one of repositories|give one of s3, azure, gcs and volume|give s3, azure)/,
  /applyDelay has the rule: PostgreSQL allows 24 days at most/,
  /timeZone has the rule: must be a time zone/,
  /(size|growTo) has (maximum 9007199254740991|another pattern|the rule: must be a quantity)/,
  /target\.(xid|timeline) has maximum 9007199254740991/,
  /(requests|limits)\.\* rules some values out/,
];

/** Something other than the default for each of the chart's values. A test checks that none is left out. */
const EVERY_VALUE = {
  image: { repository: 'example.org/operator', tag: 'tag', pullPolicy: 'Always' },
  imagePullSecrets: [{ name: 'pull' }],
  crds: { install: false },
  replicas: 2,
  resources: { limits: { memory: '2Gi' } },
  priorityClassName: 'high',
  nodeSelector: { pool: 'system' },
  tolerations: [{ key: 'system', operator: 'Exists' }],
  affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] } },
  podAnnotations: { note: 'ours' },
  monitoring: { enabled: true, labels: { release: 'ours' } },
  settings: {
    namespaces: ['shop'],
    clusterLabels: { shard: 'b' },
    defaultImage: 'example.org/postgres:17',
    imageRegistry: 'mirror.example.org',
    defaultPriorityClass: 'database',
    minimumLimits: { cpu: '100m', memory: '256Mi' },
    allowSidecars: false,
    allowInitContainers: false,
    clusterDomain: 'example.local',
    manageRoles: false,
    protectedRoles: ['dba'],
    infrastructureRoles: [{ name: 'inventory', memberOf: ['pg_monitor'], passwordSecret: 'inventory' }],
    teams: { url: 'https://teams.example.org', tokenSecret: 'teams', adminRole: 'keepers', superuserTeams: ['dba'] },
    keepFinishedOperations: '1h',
    logLevel: 'debug',
  },
};

/** What the chart makes of the values. The queries of its alerts and its dashboard are the product's own to change. */
async function rendered(tree, values) {
  const kinds = ['ServiceMonitor', 'PrometheusRule'].map((kind) => `--api-versions=monitoring.coreos.com/v1/${kind}`);
  const options = ['template', 'howdah', tree.path('charts/howdah'), '--values', '-', ...kinds];
  const objects = parseAllDocuments(await run('helm', options, JSON.stringify(values))).map((each) => each.toJS());
  return objects.filter(Boolean).flatMap(({ kind, metadata, spec, data }) => {
    const path = `${kind} ${metadata.name}`;
    if (kind === 'CustomResourceDefinition') return [path];
    if (kind === 'Deployment')
      for (const variable of spec.template.spec.containers[0].env)
        if (variable.name === 'HOWDAH_SETTINGS') variable.value = JSON.parse(variable.value);
    const body = kind === 'PrometheusRule' ? spec.groups.flatMap(({ rules }) => rules.map(({ alert }) => alert)) : spec;
    return valuesOf({ metadata, body: body ?? Object.keys(data ?? {}) }, path);
  });
}

describe.for(RELEASES)('what was written for $commit', (release) => {
  test('has each command and flag', async () => {
    const flagsIn = async (tree, command) => flagsOf(await tree.howdah([...command, '--help']));
    const commands = commandsOf(await release.howdah(['--help']));
    expect(commands).toContain('operator');
    for (const command of [[], ...commands.map((name) => [name])]) {
      const flags = await flagsIn(release, command);
      expect(flags).toContain('--help');
      expect(lost(flags, await flagsIn(WORKING_TREE, command)), `howdah ${command}`).toEqual([]);
    }
    expect(read(WORKING_TREE, 'package.json').bin).toMatchObject(read(release, 'package.json').bin);
  });

  test('has each field of each kind, with its type, default and choices, and no new limit', () => {
    for (const file of readdirSync(release.path('crds'))) {
      const [old, now] = [release, WORKING_TREE].map((tree) => read(tree, `crds/${file}`).spec);
      expect(lost(valuesOf(old.names), valuesOf(now.names)), file).toEqual([]);
      for (const { name, schema, additionalPrinterColumns } of old.versions) {
        const version = now.versions.find((each) => each.name === name && each.served);
        const schemas = [schema.openAPIV3Schema, version.schema.openAPIV3Schema];
        const demands = newDemands(...schemas).filter((demand) => !HARMLESS.some((each) => each.test(demand)));
        expect([...lost(...schemas.map(offeredBy)), ...demands], file).toEqual([]);
        expect(lost(valuesOf(additionalPrinterColumns), valuesOf(version.additionalPrinterColumns)), file).toEqual([]);
      }
    }
  });

  test('has each chart value, which does what it did', async () => {
    const schemas = [release, WORKING_TREE].map((tree) => read(tree, 'charts/howdah/values.schema.json'));
    expect([...lost(...schemas.map(offeredBy)), ...newDemands(...schemas)]).toEqual([]);

    const defaults = read(release, 'charts/howdah/values.yaml');
    expect(lost(valuesOf(defaults), valuesOf(read(WORKING_TREE, 'charts/howdah/values.yaml')))).toEqual([]);
    const keysOf = (values) => [...Object.keys(values), ...Object.keys(values.settings)];
    expect(lost(keysOf(defaults), keysOf(EVERY_VALUE))).toEqual([]);
    const [plain, changed] = [await rendered(release, defaults), await rendered(release, EVERY_VALUE)];
    const [plainNow, changedNow] = [await rendered(WORKING_TREE, defaults), await rendered(WORKING_TREE, EVERY_VALUE)];
    const [added, removed] = [lost(changed, plain), lost(plain, changed)];
    expect(added).toContain('Deployment howdah.body.replicas = 2');
    expect(lost(added, changedNow)).toEqual([]);
    expect(lost(removed, lost(plainNow, changedNow)).filter((fact) => !fact.includes('.image = '))).toEqual([]);
  });

  test('in its examples is valid for a new cluster', async () => {
    const folder = release.path('examples');
    expect(await WORKING_TREE.howdah(['validate', '-f', folder])).toBe(
      await release.howdah(['validate', '-f', folder]),
    );
    const applied = await kubectl('apply', '--dry-run=server', '--namespace', 'kube-public', '--filename', folder);
    expect(applied.match(/ created/g)).toHaveLength(readdirSync(folder).length);
  });
});
