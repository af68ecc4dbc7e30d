import type { CommandType } from '../api/commands.ts';

const recovery = ['SetGate', 'EnsureResource', 'RestartInstance', 'RemoveResource'] as const;
const moving = ['EnsureResource', 'RestartInstance', 'RemoveResource'] as const;

/** Every step of the chart, and the commands that may run in it. */
export const stepCommands = {
  tending: recovery,
  awaitingMembers: recovery,
  restarting: ['EnsureResource', 'RestartInstance', 'RestartPostgres'],
  scalingDown: ['RemoveVolume', 'RemoveResource'],
  beginningSwitchover: ['WriteStatus'],
  preparingCandidate: [],
  requestingSwitchover: ['Switchover', 'Failover'],
  confirmingSwitchover: [],
  endingSwitchover: ['WriteStatus'],
  abandoningSwitchover: ['WriteOperation', 'WriteStatus'],
  beginningRebuild: ['StartRebuild'],
  movingToNewVolume: moving,
  cloning: moving,
  retiringOldVolume: [...moving, 'RemoveVolume'],
  settingFailover: ['ConfigurePatroni'],
  stoppingReplicas: ['SetGate', 'StopInstance'],
  stoppingPrimary: ['SetGate', 'StopInstance'],
  stopping: ['RemoveResource'],
  releasing: ['RemoveResource', 'SetFinalizer'],
  upkeep: [
    'SetFinalizer',
    'WriteStatus',
    'RemoveResource',
    'EnsureResource',
    'EnsureCertificates',
    'AcceptSettings',
    'ConfigurePatroni',
    'EnsureRoleSecret',
    'EnsureRole',
    'PatchMetadata',
    'ResizePVC',
  ],
  routing: ['UnlabelPrimary', 'EnsureService', 'RemoveResource'],
  routingWhilePaused: ['UnlabelPrimary', 'EnsureService'],
  checking: ['Probe', 'ReloadSettings', 'DropLostSlot', 'WriteStatus'],
  operations: ['WriteOperation'],
  reporting: ['WriteStatus'],
} as const satisfies Record<string, readonly CommandType[]>;
