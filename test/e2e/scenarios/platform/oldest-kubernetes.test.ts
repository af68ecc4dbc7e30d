import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, kubectl, run } from '../../support/kube.ts';

const PORT = 16444;
const PKI = `${process.env.HOWDAH_LOCAL_STATE}/pki`;
const there = (...args) => kubectl(`--server=https://127.0.0.1:${PORT}`, '--cache-dir=', ...args);

/** A second API server, with a part of the local cluster's etcd to itself. */
async function startOldestAPIServer() {
  const options = {
    'etcd-servers': 'http://127.0.0.1:2379',
    'etcd-prefix': `/oldest-${Date.now()}`,
    'bind-address': '127.0.0.1',
    'advertise-address': '10.77.0.1',
    'secure-port': PORT,
    'tls-cert-file': `${PKI}/api.crt`,
    'tls-private-key-file': `${PKI}/api.key`,
    'token-auth-file': `${PKI}/tokens.csv`,
    'service-account-key-file': `${PKI}/service-accounts.key`,
    'service-account-signing-key-file': `${PKI}/service-accounts.key`,
    'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
  };
  const flags = Object.entries(options).map(([name, value]) => `--${name}=${value}`);
  const server = spawn(`${process.env.HOWDAH_RELEASE_TOOLS}/kube-apiserver`, flags, { stdio: 'ignore' });
  onTestFinished(() => void server.kill('SIGKILL'));
  await eventually(() => there('get', 'namespace', 'default'));
}

test('case 61: the oldest Kubernetes that the chart allows takes the CRDs, and enforces their rules', async () => {
  await startOldestAPIServer();
  const [, oldest] = /kubeVersion: ">=(\d+\.\d+)\./.exec(readFileSync('charts/howdah/Chart.yaml', 'utf8'));
  expect(JSON.parse(await there('get', '--raw', '/version')).gitVersion).toMatch(`v${oldest}.`);

  await there('apply', '--server-side', '--filename', 'crds');
  await eventually(() => there('apply', '--server-side', '--filename', 'examples'), 60);
  const edit = JSON.stringify({ spec: { instances: 1 } });
  await expect(there('patch', 'pgc', 'production', '--type=merge', '--patch', edit)).rejects.toThrow(/strict needs 2/);

  const chart = await run('helm', ['template', 'howdah', 'charts/howdah', '--kube-version', oldest]);
  await run(
    'kubectl',
    [`--server=https://127.0.0.1:${PORT}`, '--cache-dir=', 'apply', '--server-side', '--force-conflicts', '-f', '-'],
    chart,
  );
});
