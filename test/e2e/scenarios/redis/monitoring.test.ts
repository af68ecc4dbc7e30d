import { ServiceMonitor } from '@kubernetes-models/prometheus-operator/monitoring.coreos.com/v1/ServiceMonitor';
import { expect } from 'vitest';
import { activeState, openBrowser, screenshot } from '../../support/browser.ts';
import { installKind } from '../../support/foreign-kinds.ts';
import { forwardVisualizer } from '../../support/howdah.ts';
import { eventually } from '../../support/kube.ts';
import { lock } from '../../support/locks.ts';
import { MONITORING_GROUP, monitoringOfChart, queriesOf, startPrometheus } from '../../support/prometheus.ts';
import { ON_VOLUMES } from '../../support/redis.ts';
import { repositoryIn } from '../../support/s3.ts';
import { test } from '../../support/sandbox.ts';

test('Prometheus has all that the Redis dashboard and alerts name, and the visualizer shows the group', async ({
  createRedis,
  namespace,
  onTestFinished,
}) => {
  const release = await lock('service-monitors', 'exclusive');
  onTestFinished(release);
  await installKind(MONITORING_GROUP, 'ServiceMonitor');
  const monitoring = { labels: { release: 'ours' }, relabelings: [{ targetLabel: 'team', replacement: 'checkout' }] };
  const backup = { repositories: [await repositoryIn(namespace)] };
  const group = await createRedis({
    ...ON_VOLUMES,
    sentinels: { instances: 1 },
    tls: { enabled: true },
    monitoring,
    backup,
  });
  const { primary } = await group.ready();
  await (await group.connect()).set('key', 1);
  expect(await group.operate({ type: 'Drill' })).toMatch(/^Failed/);
  expect((await group.backUp()).phase).toBe('Succeeded');

  const [monitor, chart] = [await group.get('ServiceMonitor', 'cache.redis.monitoring'), await monitoringOfChart()];
  new ServiceMonitor(monitor).validate();
  expect(monitor.metadata.labels.release).toBe('ours');
  const ask = await startPrometheus([monitor, chart.ServiceMonitor], chart.PrometheusRule.spec, onTestFinished);
  const answers = (query, expected) => eventually(async () => expect(await ask(query)).toMatchObject(expected), 90);
  await answers('sum(redis_up{redisfailover="cache", team="checkout"})', [{ value: 2 }]);
  await answers(`ALERTS{namespace="${namespace}", alertstate="firing"}`, [{ alertname: 'HowdahRedisDrillFailed' }]);
  const shown = queriesOf(chart.ConfigMap.data['howdah-redis.json'], {
    $namespace: namespace,
    $redisfailover: 'cache',
  });
  const alerted = chart.PrometheusRule.spec.groups[1].rules.flatMap(({ expr }) => expr.match(/\b(howdah|redis)_\w+/g));
  expect(Math.min(shown.length, alerted.length)).toBeGreaterThan(15);
  for (const query of [...shown, ...alerted])
    await eventually(async () => expect(await ask(query), query).not.toEqual([]), 60);
  const { podIP } = (await group.pod(primary)).status;
  expect((await fetch(`http://${podIP}:9121/scrape?target=127.0.0.1:1`)).status).toBe(404);

  const address = await forwardVisualizer(onTestFinished);
  const { page, errors, close } = await openBrowser(address);
  onTestFinished(close);
  await page.locator('.row', { hasText: namespace }).click();
  await activeState(page, 'lifecycle.Running.serving').waitFor();
  await page.getByText(primary).first().waitFor();
  await screenshot(page, 'redis');
  expect(errors).toEqual([]);

  expect(await group.change({ monitoring: null })).toEqual([]);
  expect([
    await group.get('ServiceMonitor', 'cache.redis.monitoring'),
    await group.get('Service', 'cache-redis-metrics'),
  ]).toEqual([undefined, undefined]);
  await expect(fetch(`http://${podIP}:9121/metrics`)).rejects.toThrow('fetch failed');
});
