import { z } from 'zod';
import { duration } from '../../lib/time.ts';
import { maintenanceWindows, podFields, storage, volumesPolicy } from '../common/cluster-spec.ts';
import {
  cel,
  countOf,
  entryName,
  hostName,
  imageName,
  namedList,
  objectName,
  passthrough,
  patterned,
  portNumber,
  resources,
} from '../common/fields.ts';
import { monitoringFields } from '../common/monitoring-spec.ts';
import { secretFields } from '../common/published-secret.ts';
import { oneIssuer, tlsSection } from '../common/tls-spec.ts';
import { redisBackupSection, redisRestore } from './backup-spec.ts';
import { redisConfig } from './config.ts';

const DEFAULT_RULES = '~* &* +@all -@admin';
const TOO_OFTEN = 'must be 10s or more';

const user = z
  .strictObject({
    name: entryName(40)
      .meta(cel({ rule: "!self.startsWith('howdah')", message: "names that begin with howdah are Howdah's own" }))
      .describe('`default` is the one that clients log in as when they give only a password.'),
    rules: z.string().max(4096).default(DEFAULT_RULES).describe('As for `ACL SETUSER`, but with no password.'),
    rotateEvery: duration
      .meta(cel({ rule: "!self.matches('^0*[0-9]s$|^0+[mhd]$')", message: TOO_OFTEN }))
      .optional()
      .describe('Its generated password is replaced this often, as in `90d`.'),
    passwordSecret: objectName.optional().describe('Your own Secret, with the key `password`.'),
    secret: z
      .strictObject({ name: objectName.optional().describe('Default: `CLUSTER-user-NAME`.'), ...secretFields })
      .optional()
      .describe('Shapes the Secret that Howdah publishes.'),
  })
  .meta(
    cel({
      rule: '!has(self.passwordSecret) || !has(self.rotateEvery)',
      message: 'Howdah does not rotate a password that is yours',
    }),
  );

export type RedisUser = z.output<typeof user>;

const sentinels = z
  .strictObject({
    instances: z.int().min(1).max(7).default(3).describe('How many. A failover needs more than half of them.'),
    quorum: z.int().min(1).max(7).optional().describe('How many must find the master down. Default: more than half.'),
    downAfter: patterned('^[1-9][0-9]{0,2}[sm]$', 4, 'must be seconds or minutes, such as 5s')
      .default('5s')
      .describe('For how long the master must be silent.'),
    resources: resources.optional().describe('Default: requests of 20m and 64Mi.'),
    podTemplate: passthrough.optional().describe("As the servers' `podTemplate`, which Sentinels do not get."),
  })
  .meta(
    cel({
      rule: '!has(self.quorum) || self.quorum <= self.instances',
      fieldPath: '.quorum',
      message: 'a quorum of more than sentinels.instances can never be met',
    }),
  );

const tls = z
  .strictObject({
    enabled: z.boolean().default(false).describe('Whether servers and Sentinels speak TLS, and nothing else.'),
    ...tlsSection.shape,
  })
  .meta(
    cel(oneIssuer, {
      rule: '!(has(self.secretName) || has(self.issuerRef) || (has(self.dnsNames) && size(self.dnsNames) > 0)) || self.enabled',
      fieldPath: '.enabled',
      message: 'a certificate needs enabled: true',
    }),
  );

const nodePorts = (limit: number): z.ZodDefault<z.ZodArray<typeof portNumber>> =>
  z.array(portNumber).max(limit).default([]);

const expose = z.strictObject({
  type: z.enum(['NodePort']).describe('Each server and Sentinel gets a node port, and announces it.'),
  serverPorts: nodePorts(16).describe(
    'Fixed ports, for the servers in order. Kubernetes chooses any that are left out.',
  ),
  sentinelPorts: nodePorts(7).describe('The same, for the Sentinels.'),
});

const follow = z.strictObject({
  host: hostName.describe('A master that lets replicas connect.'),
  port: portNumber.default(6379).describe('Its port.'),
  credentialsSecret: objectName.optional().describe('Has `password`, and perhaps `username`.'),
  caSecret: objectName.optional().describe('Has `ca.crt`, for a master that speaks TLS. It needs `tls.enabled`.'),
});

export type Follow = z.output<typeof follow>;

const source = z
  .strictObject({
    restore: redisRestore.optional().describe('Starts with the keys of a backup.'),
    follow: follow.optional().describe('Follows another Redis as its replica, until a Cutover.'),
  })
  .meta(cel(countOf(['restore', 'follow'], '== 1', 'give either restore or follow')));

export const failoverSpec = z
  .strictObject({
    image: imageName
      .optional()
      .describe("An image built from `images/redis`. Default: the operator's, pinned in `status.image`."),
    instances: z.int().min(1).max(16).default(2).describe('How many servers.'),
    storage: storage.optional().describe("Each server's volume. Without it, keys are kept in memory alone."),
    resources: resources
      .optional()
      .describe(
        "The `redis` container's. `maxmemory` defaults to 70% of the memory limit. Default: requests of 100m and 128Mi.",
      ),
    podTemplate: passthrough
      .optional()
      .describe('A pod template, merged by name over the generated one. The container is `redis`.'),
    ...podFields,
    serviceAccount: podFields.serviceAccount.describe("The pods' ServiceAccount, which is named `CLUSTER.redis`."),
    sentinels: sentinels.prefault({}).describe('They decide on a failover.'),
    config: redisConfig.default({}).describe("The server's settings, but for those that Howdah manages."),
    users: namedList(user, 64).describe(
      'With none, there is the user `app`. Removing an entry removes its user and its Secret.',
    ),
    tls: tls
      .prefault({})
      .describe("Off by default. The certificate comes from the group's own CA, unless one is named."),
    expose: expose
      .optional()
      .describe('For clients from outside Kubernetes, which find the master through a Sentinel.'),
    monitoring: z
      .strictObject(monitoringFields)
      .optional()
      .describe('Metrics of each server. Without this block there are none.'),
    backup: redisBackupSection.prefault({}).describe('Repositories and schedules.'),
    source: source.optional().describe("Where a new group's keys come from. It does nothing to a group that has data."),
    maintenanceWindows,
    deletionPolicy: z
      .strictObject({ volumes: volumesPolicy })
      .prefault({})
      .describe('What deleting the group deletes.'),
  })
  .meta(
    cel(
      {
        rule: 'has(self.storage) || !has(oldSelf.storage)',
        fieldPath: '.storage',
        message: 'storage cannot be taken away again: make a new group',
      },
      {
        rule: '!has(self.source) || !has(self.source.follow) || !has(self.source.follow.caSecret) || self.tls.enabled',
        fieldPath: '.source',
        message: 'following over TLS needs tls.enabled',
      },
    ),
  );

export type FailoverSpec = z.output<typeof failoverSpec>;

export const usersOf = ({ users }: FailoverSpec): RedisUser[] =>
  users.length > 0 ? users : [{ name: 'app', rules: DEFAULT_RULES }];
