import { text } from 'node:stream/consumers';
import { childNames } from '../../api/common/child-names.ts';
import type { CommonCluster } from '../../api/common/cluster.ts';
import { Connection, objectPath } from '../../kube/connection.ts';
import { attachToPod, execInPod } from '../../kube/exec.ts';
import { MiB } from '../../lib/quantity.ts';
import type { Runtime } from '../runtime.ts';

export function podRuntime(connection: Connection, { namespace, engine: { container } }: CommonCluster): Runtime {
  const { config } = connection;
  return {
    report: (_, objects) => ({ objects }),
    client: (kube) => kube,
    executor: (signal) => (instance, command, stdin) =>
      execInPod(config, { namespace, pod: childNames.pod(instance), container, command, stdin, signal }),
    log: async (instance, lines, signal, withTimes = false) => {
      const path = `${objectPath({ kind: 'Pod', namespace, name: childNames.pod(instance) })}/log`;
      const query = { container, tailLines: `${lines}`, limitBytes: `${MiB}`, timestamps: `${withTimes}` };
      return text(await connection.open({ path, query, signal }));
    },
    attach: (instance, command, terminal) =>
      attachToPod(config, { namespace, pod: childNames.pod(instance), container, command }, terminal),
    refresh: () => Promise.resolve(),
    stop: () => undefined,
  };
}
