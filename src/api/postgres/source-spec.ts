import { z } from 'zod';
import { cel, type CelRule, countOf, databaseName, hostName, objectName, portNumber } from '../common/fields.ts';
import { otherRepository } from '../common/repository.ts';
import { POSTGRES_PORT } from './names.ts';
import { backupChoice, sourceRestore } from './restore-spec.ts';

const ssh = z.strictObject({
  host: hostName.describe('The operator connects to it.'),
  port: portNumber.default(22).describe('Its SSH port.'),
  credentialsSecret: objectName.describe('Has `username`, `privateKey` or `password`, and `knownHosts`.'),
  path: z.string().max(1024).regex(/^\//, 'must be absolute').describe('The data directory of a stopped server.'),
});
export type SSHSource = z.output<typeof ssh>;

const dump = z
  .strictObject({
    connectionSecret: objectName
      .optional()
      .describe('Has `uri`, or `host`, `username`, `password` and perhaps `port`, `dbname`, `sslmode` and `ca.crt`.'),
    repository: otherRepository.optional().describe('In place of a server: it holds a logical backup.'),
    backup: backupChoice.optional().describe("`latest` (the default), `oldest`, or a logical backup's ID."),
    databases: z.array(databaseName).min(1).max(256).optional().describe('Default: all.'),
    follow: z
      .boolean()
      .optional()
      .describe('After the first copy it follows the server, until a Cutover. Taking this away ends that.'),
  })
  .meta(
    cel(
      countOf(['connectionSecret', 'repository'], '== 1', 'give either connectionSecret or repository'),
      {
        rule: '!has(self.backup) || has(self.repository)',
        message: 'backup needs a repository',
      },
      {
        rule: '!has(self.follow) || !self.follow || has(self.connectionSecret)',
        message: 'follow needs a connectionSecret',
      },
    ),
  );
export type Import = z.output<typeof dump>;

export const source = z
  .strictObject({
    restore: sourceRestore.optional().describe('From a backup.'),
    ssh: ssh.optional().describe('From a data directory on a host.'),
    import: dump.optional().describe('From a server of this version or an older one, or from a logical backup.'),
  })
  .meta(cel(countOf(['restore', 'ssh', '__import__'], '== 1', 'give one of restore, ssh and import')));

export const standby = z
  .strictObject({
    enabled: z.boolean().describe('`false` promotes it, for good.'),
    repository: otherRepository.optional().describe("The other cluster's archive, which is only read."),
    primary: z
      .strictObject({
        host: hostName.describe('The primary to stream from.'),
        port: portNumber.default(POSTGRES_PORT).describe('Its port.'),
        credentialsSecret: objectName.describe(
          "Has `username` and `password` of a role that may replicate, or is a copy of a Howdah cluster's `NAME.tls`.",
        ),
        caSecret: objectName.optional().describe('Has `ca.crt`, by which the server is verified.'),
      })
      .optional()
      .describe('A server to stream from.'),
  })
  .meta(
    cel({
      rule: '!self.enabled || has(self.repository) || has(self.primary)',
      message: 'give repository, primary or both',
    }),
  );
export type Standby = z.output<typeof standby>;

const follows = (of: string): string => `(has(${of}.standby) && ${of}.standby.enabled)`;

/** On `spec`, since they also judge a block that is added or removed. */
export const standbyRules: CelRule[] = [
  {
    rule: `!${follows('self')} || ${follows('oldSelf')}`,
    fieldPath: '.standby',
    message:
      'a cluster that has taken writes cannot become a standby, since they would be lost: make a new cluster with this standby block, and delete this one',
  },
  {
    rule: `!${follows('oldSelf')} || has(self.standby)`,
    fieldPath: '.standby',
    message: 'standby cannot be removed while it is enabled: to promote the cluster, set standby.enabled to false',
  },
  {
    rule: `!${follows('self')} || !has(self.source)`,
    fieldPath: '.source',
    message: 'a standby cluster takes its data from what it follows, so it has no source',
  },
  {
    rule: `!${follows('self')} || !has(self.poolers) || size(self.poolers) == 0`,
    fieldPath: '.poolers',
    message: 'a standby cluster cannot make the role that poolers log in as: add them when it is promoted',
  },
  {
    rule: `!${follows('self')} || size(self.replication.slots) == 0`,
    fieldPath: '.replication.slots',
    message: 'a standby cluster has no logical slots: add them when it is promoted',
  },
];
