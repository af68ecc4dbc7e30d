import { PrometheusRule } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/PrometheusRule';
import { ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';
import pg from 'pg';
import { expect } from 'vitest';
import { ONE_ATTEMPT } from '../support/database.ts';
import { installKind, removeKind } from '../support/foreign-kinds.ts';
import { eventually } from '../support/kube.ts';
import { lock } from '../support/locks.ts';
import { MONITORING_GROUP, monitoringOfChart, queriesOf, startPrometheus } from '../support/prometheus.ts';
import { protectedBy, repositoryIn } from '../support/s3.ts';
import { test } from '../support/sandbox.ts';

const AWKWARD = 'a"b\\c\n{é}';

const queries = [
  {
    name: 'orders',
    database: 'app',
    query: 'SELECT kind, count(*) AS open, sum(id) AS ids FROM orders GROUP BY kind;',
    labels: ['kind'],
    counters: ['ids'],
  },
  { name: 'standby', target: 'replicas', query: 'SELECT pg_is_in_recovery() AS recovering' },
  { name: 'verifiers', query: 'SELECT count(rolpassword) FROM pg_authid' },
  { name: 'twins', query: 'SELECT generate_series(1, 2) AS n' },
  { name: 'words', query: "SELECT 'text' AS word" },
];

test('Prometheus scrapes a cluster and the operator, and has all that the dashboard and the alerts name', async ({
  create,
  namespace,
  onTestFinished,
}) => {
  onTestFinished(await lock('service-monitors', 'exclusive'));
  await removeKind(MONITORING_GROUP, 'ServiceMonitor');
  const db = await create({
    backup: { repositories: [await repositoryIn(namespace)] },
    walStorage: { size: '300Mi' },
    poolers: [{ name: 'pooler', instances: 1, parameters: { default_pool_size: 1 } }],
  });
  const { primary, replica } = await db.pair();
  await db.query(`CREATE TABLE orders AS SELECT generate_series(1, 3) AS id, $$${AWKWARD}$$ AS kind`);
  expect(await db.change({ monitoring: { queries } })).toEqual([]);
  const { monitoring } = await db.status();
  expect(monitoring.serviceMonitor).toBeUndefined();
  expect(monitoring.failingQueries).toEqual([
    { name: 'orders', problem: 'permission denied for table orders' },
    { name: 'verifiers', problem: 'permission denied for table pg_authid' },
    { name: 'twins', problem: 'its labels do not tell its rows apart' },
    { name: 'words', problem: 'the column word is no number, and is not among its labels' },
  ]);
  await db.query('GRANT SELECT ON orders TO howdah_monitor');

  await installKind(MONITORING_GROUP, 'ServiceMonitor');
  await db.change({
    monitoring: {
      labels: { release: 'ours' },
      relabelings: [{ targetLabel: 'team', replacement: 'checkout' }],
      metricRelabelings: [{ action: 'drop', sourceLabels: ['__name__'], regex: 'go_.*' }],
    },
  });
  const [monitor, chart] = [await db.get('ServiceMonitor', 'db.monitoring'), await monitoringOfChart()];
  expect(monitor.metadata.labels.release).toBe('ours');
  for (const each of [monitor, chart.ServiceMonitor]) new ServiceMonitor(each).validate();
  new PrometheusRule(chart.PrometheusRule).validate();
  const ask = await startPrometheus([monitor, chart.ServiceMonitor], chart.PrometheusRule.spec, onTestFinished);
  const answers = (query, expected) => eventually(async () => expect(await ask(query)).toMatchObject(expected), 90);

  await answers('sum(pg_up{pgcluster="db", team="checkout", delayed="false"})', [{ value: 2 }]);
  await answers('orders_open', [{ kind: AWKWARD, pod: `${primary}-0`, value: 3 }]);
  await answers('orders_ids_total', [{ value: 6 }]);
  await answers('standby_recovering', [{ pod: `${replica}-0`, value: 1 }]);
  await answers('count(howdah_query_failing == 1)', [{ value: 3 }]);
  expect(await ask('go_goroutines or pg_scrape_collector_success == 0 or pg_exporter_last_scrape_error > 0')).toEqual(
    [],
  );
  const holder = new pg.Client({ ...(await db.connectionOptions('pooler')), ...ONE_ATTEMPT }).on(
    'error',
    () => undefined,
  );
  await holder.connect();
  await holder.query('BEGIN');
  const waiter = db.queryOnce('SELECT 1', 'pooler', ONE_ATTEMPT);
  await answers('pgbouncer_pools_client_waiting_connections{user="app"}', [
    { pooler: 'pooler', pgcluster: 'db', value: 1 },
  ]);
  await answers(
    'pgbouncer_pools_server_active_connections{user="app"} / on (pod, database) pgbouncer_databases_pool_size',
    [{ value: 1 }],
  );
  await holder.end();
  await waiter;
  const { podIP } = (await db.pod(primary)).status;
  expect((await fetch(`http://${podIP}:9187/probe`)).status).toBe(404);

  await protectedBy(db);
  expect(await db.operate({ type: 'Drill', query: 'SELECT 1 / 0' })).toMatch(/^Failed/);
  await answers(`howdah_cluster_last_drill_failed{namespace="${namespace}"}`, [{ value: 0 }]);
  expect(await db.operate({ type: 'Drill', restore: { repository: { name: 'absent' } } })).toMatch(/^Failed/);
  await answers(`ALERTS{namespace="${namespace}", alertstate="firing"}`, [
    { alertname: 'HowdahDrillFailed', pgcluster: 'db' },
  ]);
  const shown = queriesOf(chart.ConfigMap.data['howdah.json'], { $namespace: namespace, $pgcluster: 'db' });
  const alerted = chart.PrometheusRule.spec.groups[0].rules.flatMap(({ expr }) =>
    expr.match(/\b(howdah|pg|pgbouncer)_\w+/g),
  );
  expect(Math.min(shown.length, alerted.length)).toBeGreaterThan(20);
  for (const query of [...shown, ...alerted])
    await eventually(async () => expect(await ask(query), query).not.toEqual([]), 60);

  expect(await db.change({ monitoring: { enabled: false } })).toEqual([]);
  expect([await db.get('ServiceMonitor', 'db.monitoring'), await db.get('Service', 'db-metrics')]).toEqual([
    undefined,
    undefined,
  ]);
  await eventually(() => expect(fetch(`http://${podIP}:9187/metrics`)).rejects.toThrow('fetch failed'));
});
