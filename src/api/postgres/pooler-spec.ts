import { z } from 'zod';
import { cel, entryName, namedList, passthrough, resources } from '../common/fields.ts';
import { parameters } from './parameters.ts';
import { SERVICE_TARGETS } from './service-spec.ts';

const pooler = z
  .strictObject({
    name: entryName(22).describe('Its Service and Deployment are `CLUSTER-NAME`.'),
    target: z.enum(['primary', 'replicas']).default('primary').describe('`replicas` are those of `-ro`.'),
    instances: z.int().min(0).max(32).default(2).describe('How many pods.'),
    mode: z.enum(['transaction', 'session']).default('transaction').describe('Only `transaction` hides a switchover.'),
    parameters: parameters.default({}).describe("PgBouncer's settings, but for those that Howdah owns."),
    resources: resources.optional().describe('Default: requests of 50m and 64Mi.'),
    podTemplate: passthrough
      .optional()
      .describe('Merged by name over the generated one. The container is `pgbouncer`.'),
  })
  .meta(
    cel({
      rule: `!(self.name in ${JSON.stringify(['rw', 'ro', ...SERVICE_TARGETS])})`,
      fieldPath: '.name',
      message: 'that name is taken',
    }),
  );
export type Pooler = z.output<typeof pooler>;
export const poolerEntries = namedList(pooler, 4);

const OWNED =
  /^(auth_|listen_|unix_socket_|(client|server)_tls_(sslmode|.*_file)$|(admin_users|pool_mode|logfile|pidfile|user|conffile)$)/;

/** What the API server does not check, so that one bad pooler holds up nothing else. */
export function poolerRefusal({ parameters: given }: Pooler): string | undefined {
  const names = Object.keys(given).map((name) => name.toLowerCase());
  const malformed = names.find((name) => !/^[a-z][a-z0-9_]*$/.test(name));
  if (malformed !== undefined) return `"${malformed}" is not the name of a setting`;
  const owned = names.find((name) => OWNED.test(name));
  return owned && `Howdah owns the setting ${owned}`;
}

/** Through a switchover, or a restart of the primary. */
export const holdsClients = ({ target, mode }: Pooler): boolean => target === 'primary' && mode === 'transaction';
