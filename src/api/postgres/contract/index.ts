import { backupList, hasLeftovers, leftoversFor, survey } from './backups.ts';
import {
  failingQueries,
  patroniAnswer,
  patroniRequest,
  probeOutput,
  receivedPieces,
  settingsRefusals,
  settingsToCheck,
  standbyOutput,
} from './commands.ts';
import { etcdEnvironment, instanceEnvironment, patroniConfig, poolerConfig, poolerEnvironment } from './environment.ts';
import { hostFile, metricQueries, remotes } from './files.ts';
import { admittedHosts, gate, volumeReport } from './gate.ts';
import { dropRequest, followRequest, importCheckRequest, importFindings, importReport } from './import.ts';
import { serverReport } from './server-report.ts';
import {
  backupRequest,
  drillRequest,
  fillRequest,
  followUpRequest,
  proceedRequest,
  purgeRequest,
  taskState,
  upgradeRequest,
} from './tasks.ts';
import { writeCheck } from './write-check.ts';

/**
 * The image states the same in HOWDAH_CONTRACT_VERSION, and one that states none has version 1. Clusters keep their
 * image when the operator is upgraded, so a new version may only add optional fields, messages and commands.
 */
export const CONTRACT_VERSION = 2;

/** Everything that passes between the operator and the image. */
export const messages = {
  instanceEnvironment,
  poolerEnvironment,
  etcdEnvironment,
  patroniConfig,
  poolerConfig,
  gate,
  volumeReport,
  writeCheck,
  serverReport,
  hasLeftovers,
  leftoversFor,
  admittedHosts,
  remotes,
  hostFile,
  metricQueries,
  backupRequest,
  purgeRequest,
  fillRequest,
  drillRequest,
  upgradeRequest,
  followUpRequest,
  proceedRequest,
  taskState,
  survey,
  backupList,
  probeOutput,
  standbyOutput,
  settingsToCheck,
  settingsRefusals,
  patroniRequest,
  patroniAnswer,
  failingQueries,
  receivedPieces,
  importCheckRequest,
  importFindings,
  followRequest,
  dropRequest,
  importReport,
};
type MessageName = keyof typeof messages;

interface ImageCommand {
  /** Standard input is JSON that fits one of these. */
  input?: MessageName[];
  /** Standard output is JSON, unless this is a string. */
  output: MessageName;
}

/** What the operator runs in the image, by a pattern of the whole command line. */
export const commands: Record<string, ImageCommand> = {
  'howdah-task start \\S+': {
    input: ['backupRequest', 'purgeRequest', 'fillRequest', 'drillRequest', 'upgradeRequest'],
    output: 'taskState',
  },
  'howdah-task proceed \\S+': { input: ['proceedRequest'], output: 'taskState' },
  'howdah-task show \\S+': { output: 'taskState' },
  'howdah-after-upgrade': { input: ['followUpRequest'], output: 'taskState' },
  'howdah-pgbackrest survey \\S+ (claim|look)': { output: 'survey' },
  'howdah-pgbackrest list \\S+': { output: 'backupList' },
  'howdah-probe( --volume)?': { output: 'probeOutput' },
  'howdah-import check': { input: ['importCheckRequest'], output: 'importFindings' },
  'howdah-import follow': { input: ['followRequest'], output: 'importReport' },
  'howdah-import show': { output: 'importReport' },
  'howdah-import drop': { input: ['dropRequest'], output: 'importReport' },
  'howdah-standby': { output: 'standbyOutput' },
  'howdah-check-settings': { input: ['settingsToCheck'], output: 'settingsRefusals' },
  'howdah-patroni (switchover|failover|restart|reload)': { input: ['patroniRequest'], output: 'patroniAnswer' },
  'howdah-metrics --try': { input: ['metricQueries'], output: 'failingQueries' },
  // Its input is a tar file, or a part of one file.
  'howdah-receive \\S+( \\d+( .+ \\d+)?)?': { output: 'receivedPieces' },
};
