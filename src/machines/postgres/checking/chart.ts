import { DropLostSlot } from '../../../actors/postgres/members/drop-lost-slot.ts';
import { Probe } from '../../../actors/postgres/members/probe.ts';
import { ReloadSettings } from '../../../actors/postgres/patroni/reload-settings.ts';
import { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { confirmSettings, reloadLateMembers } from '../configuration/loaded-settings.ts';
import { probes } from './probes.ts';
import { renewLostSlots } from './slots.ts';

const checking = defineStep({
  name: 'checking',
  region: 'checking',
  description: 'Probes instances for what Patroni does not publish: loaded settings, disk use and lost slots.',
  requires: specIsAdmitted,
  rules: [
    allow({ confirmSettings }, WriteStatus),
    allow({ reloadLateMembers }, ReloadSettings),
    allow({ renewLostSlots }, DropLostSlot),
    allow({ probes }, Probe),
  ],
});

export const checkingRegion: RegionParts = { working: stepState(checking) };
