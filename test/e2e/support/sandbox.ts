import { randomBytes } from 'node:crypto';
import { test as base } from 'vitest';
import { Database } from './database.ts';
import { HostedDatabase } from './hosted.ts';
import { api, kubectl } from './kube.ts';
import { SYSTEM } from './operator.ts';
import { s3Link } from './s3.ts';
import { Writer } from './writer.ts';

export async function describeFailure(namespace) {
  const attempt = (...args) => kubectl('-n', namespace, ...args).catch(String);
  const operatorLog = await kubectl('-n', SYSTEM, 'logs', 'deployment/howdah').catch(String);
  const entries = operatorLog.split('\n').filter((line) => line.includes(`"${namespace}/`));
  const podLog = await attempt('logs', '-l', 'howdah.dev/instance', '--prefix', '--tail=1000', '--request-timeout=10s');
  const parts = [
    await attempt('get', 'howdah,pods,pvc', '-o', 'wide'),
    ...entries.slice(-15).map((line) => Object.values(JSON.parse(line)).slice(1).join(' ')),
    ...podLog
      .split('\n')
      .filter(
        (line) =>
          /ERROR|FATAL|PANIC|WARNING| howdah: /.test(line) && !/Connection refused|database system is/.test(line),
      )
      .slice(-15),
    // Why a primary stepped down is in the lines just before, which later noise would push out.
    ...podLog
      .split('\n')
      .flatMap((line, index, lines) => (/demot/i.test(line) ? lines.slice(Math.max(index - 12, 0), index + 1) : [])),
  ];
  console.log(parts.join('\n'));
}

/** At the `restricted` Pod Security level. */
export async function createNamespace() {
  const name = `test-${randomBytes(3).toString('hex')}`;
  const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
  await api.json({ method: 'POST', path: '/api/v1/namespaces', body: { metadata: { name, labels } } });
  return name;
}

/** Gives each test a namespace of its own. */
export const test = base.extend({
  namespace: async ({ task }, use) => {
    const name = await createNamespace();
    await use(name);
    if (task.result?.state === 'fail') await describeFailure(name);
    await api.json({ method: 'DELETE', path: `/api/v1/namespaces/${name}` });
  },
  // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's dependencies from this pattern
  startWriter: async ({}, use) => {
    const writers = [];
    await use(async (...args) => {
      writers.push(await Writer.start(...args));
      return writers.at(-1);
    });
    await Promise.all(writers.map((writer) => writer.stop()));
  },
  // oxlint-disable-next-line no-empty-pattern -- as above
  link: async ({}, use) => {
    const link = await s3Link();
    await use(link);
    link.close();
  },
  createOn: async ({ namespace, create, task }, use) => {
    const hosted = [];
    await use((runtime, slot, spec = {}, name = 'db') => {
      if (runtime === 'pods') return create(spec, name);
      hosted.push(new HostedDatabase(namespace, name, slot));
      return hosted.at(-1).apply(spec);
    });
    if (task.result?.state === 'fail' && hosted[0]) {
      await describeFailure(namespace);
      console.log(await hosted[0].describe());
    }
    for (const db of hosted) await db.clear();
  },
  create: async ({ namespace }, use) => {
    await use((spec = {}, name = 'db', metadata = {}) => new Database(namespace, name).apply(spec, metadata));
  },
});
