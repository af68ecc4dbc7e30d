import { text } from 'node:stream/consumers';
import { CONTAINER, names } from '../../api/postgres/names.ts';
import { Connection, objectPath } from '../../kube/connection.ts';
import { attachToPod, execInPod } from '../../kube/exec.ts';
import { MiB } from '../../lib/quantity.ts';
import type { Runtime } from '../runtime.ts';

export function podRuntime(connection: Connection, namespace: string): Runtime {
  const { config } = connection;
  return {
    report: (_, objects) => ({ objects }),
    client: (kube) => kube,
    executor: (signal) => (instance, command, stdin) =>
      execInPod(config, { namespace, pod: names.pod(instance), command, stdin, signal }),
    log: async (instance, lines, signal) => {
      const path = `${objectPath({ kind: 'Pod', namespace, name: names.pod(instance) })}/log`;
      const query = { container: CONTAINER, tailLines: `${lines}`, limitBytes: `${MiB}` };
      return text(await connection.open({ path, query, signal }));
    },
    attach: (instance, command, terminal) =>
      attachToPod(config, { namespace, pod: names.pod(instance), command }, terminal),
    refresh: () => Promise.resolve(),
    stop: () => undefined,
  };
}
