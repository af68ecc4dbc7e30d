import { z } from 'zod';
import { drillStatus } from './backup-status.ts';
import { versionedImage } from './major-version.ts';

const lastStop = z.object({
  primary: z.string().describe('The instance that was the primary.'),
  standbys: z.array(z.string()).describe('Its synchronous standbys.'),
  lastRecord: z.string().describe('The position of the checkpoint with which it shut down.'),
});
export type LastStop = z.output<typeof lastStop>;

const oldData = versionedImage.extend({
  systemID: z.string().describe('Its system identifier.'),
  stopped: lastStop.optional().describe('How it was stopped.'),
  volumes: z.array(z.string()).optional().describe('The claims that hold it.'),
});
export type OldData = z.output<typeof oldData>;

/** In these, no other change is made and no operation begins. */
const CUT_OVER_STAGES = ['stopping', 'upgrading', 'starting', 'undoing', 'returning'] as const;
const UPGRADE_STAGES = ['checking', 'waiting', ...CUT_OVER_STAGES, 'finishing', 'ending'] as const;

export const upgradeStatus = z.object({
  id: z.string().describe('Differs for each attempt.'),
  stage: z.enum(UPGRADE_STAGES).describe('Writes are stopped from `stopping` until `finishing`.'),
  from: oldData.describe('The data as it was.'),
  to: versionedImage.describe('What it is upgraded to.'),
  dataID: z.string().optional().describe('That of the data which was copied.'),
  instance: z.string().describe('The instance that gets the upgraded volume.'),
  generation: z.int().describe('That of the new volumes.'),
  task: z.string().optional().describe('A hash of what the copy is checked against.'),
  round: z.int().optional().describe('Counts the checks that were asked for.'),
  heldUpSince: z.string().optional().describe('When the cut-over began to wait, with the checks passed.'),
  isRechecked: z.boolean().optional().describe('The checks have run again after such a wait.'),
  systemID: z.string().optional().describe('The system identifier of the new data.'),
  obstacles: z.array(z.string()).optional().describe('What is in the way. The checks run again until nothing is.'),
  warnings: z.array(z.string()).optional().describe('What does not carry over, or needs a look.'),
  failure: z.string().optional().describe('Why it was given up.'),
  isUnconverted: z.boolean().optional().describe('It was given up before any data of the new version existed.'),
  awaitsRecords: z.boolean().optional().describe("Patroni's records of the old data are yet to be put back."),
  operation: z.string().optional().describe('The UID of the operation that reverts it.'),
});
export type UpgradeStatus = z.output<typeof upgradeStatus>;

export const isCuttingOver = ({ upgrade }: { upgrade?: UpgradeStatus }): boolean =>
  CUT_OVER_STAGES.some((stage) => stage === upgrade?.stage);

/** These are fields of a cluster's status. */
export const versionStatus = {
  version: z
    .int()
    .optional()
    .describe("The data's major version. It differs from the spec's until an upgrade is done."),
  runningImage: z
    .string()
    .optional()
    .describe('The image that instances get. A new one is first asked for its version.'),
  refusedImage: versionedImage
    .extend({ generation: z.int().describe('That of the spec which named it. Any edit has it asked again.') })
    .optional()
    .describe('One that the spec names, and that has another major version.'),
  poolerImage: z.string().optional().describe('The one that poolers have kept through an upgrade.'),
  formerImages: z.array(versionedImage).optional().describe('Those of earlier versions, for their backups.'),
  upgrade: upgradeStatus.optional().describe('The major upgrade, or its revert, that is under way.'),
  failedUpgrade: z
    .object({
      version: z.int().describe('The version that was wanted.'),
      generation: z
        .int()
        .optional()
        .describe('Any later edit tries again. Without it, only an edit of `version` does.'),
      message: z.string().describe('Why the cluster is not on that version.'),
    })
    .optional()
    .describe('An upgrade that was given up or undone.'),
  beforeUpgrade: oldData
    .extend({
      upgradedAt: z.string().describe('When the new version took over.'),
      warnings: z.array(z.string()).optional().describe('What did not carry over, or needs a look.'),
    })
    .optional()
    .describe('The data that a RevertUpgrade goes back to, until `upgrade.keepOldFor` has passed.'),
  setAsideVolumes: z.array(z.string()).optional().describe('The claims of another version, which no instance uses.'),
  lastRehearsal: drillStatus
    .extend({ writesStopSeconds: z.number().optional().describe('For how long an upgrade would stop writes.') })
    .optional()
    .describe('The result of the last drill that had a `version`.'),
};
