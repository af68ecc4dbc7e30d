import { API_VERSION } from '../api/common/names.ts';
import { addressOf, type Kind } from '../api/common/objects.ts';
import { isFinished, kindOfRun, type Run } from '../api/common/run.ts';
import { collectionPath, objectPath } from '../kube/connection.ts';
import { follow, type WaitOptions } from './follow.ts';
import type { Session } from './session.ts';

/** Makes an operation or a backup, and follows it to its end. */
export async function request(
  session: Session,
  kind: Kind,
  spec: Run['spec'] & Record<string, unknown>,
  options: WaitOptions,
): Promise<void> {
  const { connection, namespace } = session;
  const body = {
    apiVersion: API_VERSION,
    kind,
    metadata: { generateName: `${spec.cluster}-${spec.type.toLowerCase()}-` },
    spec,
  };
  const made = await connection.json<Run>({ method: 'POST', path: collectionPath(kind, namespace), body });
  if (!options.wait) return session.print(made, `Made the ${kindOfRun({ kind }).toLowerCase()} ${made.metadata.name}`);

  const ended = await follow(
    () => connection.json<Run>({ path: objectPath(addressOf(made)) }),
    (run) => ({ step: run.status?.message, done: isFinished(run) }),
    options,
  );
  session.print(ended, `${ended.status?.phase}: ${ended.status?.message}`);
  if (ended.status?.phase !== 'Succeeded') process.exitCode = 1;
}
