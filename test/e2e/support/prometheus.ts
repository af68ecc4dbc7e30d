import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { run } from './kube.ts';
import { SYSTEM } from './operator.ts';

const relabeling = ({ sourceLabels, targetLabel, ...rest }) => ({
  ...rest,
  source_labels: sourceLabels,
  target_label: targetLabel,
});

/** What Prometheus Operator makes of a ServiceMonitor. */
function jobOf({ metadata, spec }) {
  const [{ port, honorLabels, relabelings = [], metricRelabelings = [] }] = spec.endpoints;
  const keep = (label, regex) => ({ action: 'keep', source_labels: [`__meta_kubernetes_${label}`], regex });
  return {
    job_name: `${metadata.namespace}/${metadata.name}`,
    honor_labels: honorLabels,
    kubernetes_sd_configs: [
      { role: 'endpoints', kubeconfig_file: process.env.KUBECONFIG, namespaces: { names: [metadata.namespace] } },
    ],
    relabel_configs: [
      ...Object.entries(spec.selector.matchLabels).map(([key, value]) =>
        keep(`service_label_${key.replace(/\W/g, '_')}`, value),
      ),
      keep('endpoint_port_name', port),
      { source_labels: ['__meta_kubernetes_namespace'], target_label: 'namespace' },
      { source_labels: ['__meta_kubernetes_pod_name'], target_label: 'pod' },
      ...relabelings.map(relabeling),
    ],
    metric_relabel_configs: metricRelabelings.map(relabeling),
  };
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Runs Prometheus until the test ends. Gives a function that answers a query, as labels with a `value`. */
export async function startPrometheus(serviceMonitors, rules, onTestFinished) {
  const [home, address] = [await mkdtemp(resolve(tmpdir(), 'prometheus-')), `127.0.0.1:${await freePort()}`];
  const config = {
    global: { scrape_interval: '4s', evaluation_interval: '4s' },
    rule_files: ['rules.json'],
    scrape_configs: serviceMonitors.map(jobOf),
  };
  await writeFile(`${home}/rules.json`, JSON.stringify(rules));
  await writeFile(`${home}/config.json`, JSON.stringify(config));
  const options = ['--config.file=config.json', '--storage.tsdb.path=data', `--web.listen-address=${address}`];
  const server = spawn('prometheus', [...options, '--log.level=error'], { cwd: home, stdio: 'inherit' });
  const ended = once(server, 'exit');
  onTestFinished(async () => {
    server.kill('SIGKILL');
    await ended;
    await rm(home, { recursive: true });
  });
  return async (query) => {
    const response = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
    const { data, error } = await response.json();
    if (error) throw new Error(`${query}: ${error}`);
    return data.result.map(({ metric, value }) => ({ ...metric, value: Number(value[1]) }));
  };
}

export const MONITORING_GROUP = 'monitoring.coreos.com';

export async function monitoringOfChart() {
  const kinds = ['ServiceMonitor', 'PrometheusRule'].map((kind) => `--api-versions=${MONITORING_GROUP}/v1/${kind}`);
  const options = [`--namespace=${SYSTEM}`, '--set=monitoring.enabled=true', '--show-only=templates/monitoring.yaml'];
  const text = await run('helm', ['template', 'howdah', 'charts/howdah', ...options, ...kinds]);
  return Object.fromEntries(parseAllDocuments(text).map((document) => [document.get('kind'), document.toJS()]));
}

/** With its variables filled in, as Grafana would. */
export function queriesOf(dashboard, variables) {
  const values = { ...variables, $__rate_interval: '1m' };
  const targets = JSON.parse(dashboard).panels.flatMap((panel) => panel.targets ?? []);
  return targets.map(({ expr }) => expr.replace(/\$\w+/g, (name) => values[name]));
}
