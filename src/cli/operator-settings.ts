import { parse } from 'yaml';
import { type Settings, settingsSchema } from '../api/operator/settings.ts';
import { type Connection, hasStatus } from '../kube/connection.ts';
import { getObject } from '../kube/read.ts';

/** They shape pods, so whatever is worked out without them may be wrong. */
export async function operatorSettings(connection: Connection, namespace: string): Promise<Settings | undefined> {
  const deployment = await getObject(connection, { kind: 'Deployment', namespace, name: 'howdah' }).catch(
    (error: unknown) => {
      if (!hasStatus(error, 403)) throw error;
    },
  );
  const variables = deployment?.spec?.template.spec?.containers.flatMap(({ env }) => env ?? []);
  const text = variables?.find(({ name }) => name === 'HOWDAH_SETTINGS')?.value;
  // Not strictly, since the operator may be newer than this command.
  return text === undefined ? undefined : settingsSchema.strip().parse(parse(text));
}
