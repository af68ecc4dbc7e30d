import { fieldsOf, metricsOf } from '../../../support/compatibility.ts';
import { scrape, systemOperator } from '../../support/operator.ts';

/** A timeline has these only if a command happened to fail or repeat. */
const BY_CHANCE = /\.timeline\[\]\.(error|times):/;

export async function jsonOf(tree, db, args, input) {
  return JSON.parse(await tree.howdah([...args, '--namespace', db.namespace, '--output', 'json'], input));
}

/** The fields of a command's JSON. The metadata of an object is Kubernetes's own. */
export const fieldsIn = (json, command) => fieldsOf(json, command).filter((field) => !field.includes('.metadata.'));

export async function operatorMetrics() {
  return metricsOf((await scrape(await systemOperator.leader())).text);
}

export async function instanceMetrics(db) {
  const { podIP } = (await db.pod((await db.status()).primary)).status;
  return metricsOf(await (await fetch(`http://${podIP}:9187/metrics`)).text());
}

/** The fields that the debug endpoint at that address serves of the clusters. */
export async function endpointFields(address, clusters) {
  const paths = [
    'api/chart',
    'api/clusters',
    ...clusters.map(({ namespace, name }) => `api/clusters/${namespace}/${name}`),
  ];
  const fields = [];
  for (const path of paths) {
    const route = path.replace(/clusters\/.*/, 'clusters/NAME');
    const { nodes, ...rest } = await (await fetch(`${address}${path}`)).json();
    // The chart's nodes go by the names of inner states, which are display text.
    fields.push(...fieldsOf({ ...rest, nodes: Object.values(nodes ?? {}) }, route));
  }
  // The present moment has the shape of those in the timeline, and which parts it has depends on when it is read.
  return fields
    .filter((field) => !BY_CHANCE.test(field))
    .map((field) => field.replace('.timeline[].moment', '.moment'));
}

/** The fields of the commands that only read. `edited` is a manifest of the first cluster that restarts it. */
export async function commandFields(tree, clusters, edited) {
  const [first] = clusters;
  const invalid = JSON.stringify({ ...edited, spec: { instanses: 1 } });
  // It exits with 1, so its output comes as the error's.
  const problems = await tree.howdah(['validate', '-f', '-', '-o', 'json'], invalid).catch(({ stdout }) => stdout);
  const listed = await jsonOf(tree, first, ['status']);
  const fields = [
    ...fieldsIn(JSON.parse(problems), 'validate'),
    ...fieldsIn({ ...listed, items: listed.items.filter(({ metadata }) => metadata.name === first.name) }, 'status'),
    ...fieldsIn(await jsonOf(tree, first, ['plan', '-f', '-'], JSON.stringify(edited)), 'plan'),
  ];
  for (const db of clusters)
    for (const command of [['status'], ['backups', '--all']])
      fields.push(...fieldsIn(await jsonOf(tree, db, [...command, db.name]), `${command[0]} ${db.name}`));
  return fields;
}
