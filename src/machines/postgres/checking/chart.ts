import { WriteStatus } from '../../../actors/common/write-status.ts';
import { CompareWAL } from '../../../actors/postgres/members/compare-wal.ts';
import { DiagnosePostgres } from '../../../actors/postgres/members/diagnose.ts';
import { DropLostSlot } from '../../../actors/postgres/members/drop-lost-slot.ts';
import { DropSlots } from '../../../actors/postgres/members/drop-slots.ts';
import { KillHungPostmaster } from '../../../actors/postgres/members/kill-hung-postmaster.ts';
import { MakeDirectory } from '../../../actors/postgres/members/make-directory.ts';
import { Probe } from '../../../actors/postgres/members/probe.ts';
import { ReloadSettings } from '../../../actors/postgres/patroni/reload-settings.ts';
import { UpgradeCopy } from '../../../actors/postgres/upgrading/upgrade-copy.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { confirmSettings, reloadLateMembers } from '../configuration/loaded-settings.ts';
import { killHungPostmasters } from '../members/writes.ts';
import { compareWAL } from '../rebuilding/divergence.ts';
import { watchWaitingCopy } from '../upgrading/checking.ts';
import { diagnoses, makeTablespaceDirectories } from './diagnoses.ts';
import { probes } from './probes.ts';
import { dropRetiredSlots, renewLostSlots } from './slots.ts';

const checking = defineStep({
  name: 'checking',
  region: 'checking',
  description:
    'Asks instances for what Patroni does not publish: loaded settings, disk use, slots, and why one is down.',
  requires: specIsAdmitted,
  rules: [
    allow({ confirmSettings }, WriteStatus),
    allow({ reloadLateMembers }, ReloadSettings),
    allow({ renewLostSlots }, DropLostSlot),
    allow({ dropRetiredSlots }, DropSlots, WriteStatus),
    allow({ killHungPostmasters }, KillHungPostmaster),
    allow({ makeTablespaceDirectories }, MakeDirectory),
    allow({ diagnoses }, DiagnosePostgres),
    allow({ compareWAL }, CompareWAL),
    allow({ watchWaitingCopy }, UpgradeCopy, WriteStatus),
    allow({ probes }, Probe),
  ],
});

export const checkingRegion: RegionParts = { working: stepState(checking) };
