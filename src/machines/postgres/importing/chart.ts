import { EnsureResource } from '../../../actors/common/ensure-resource.ts';
import { RemoveResource } from '../../../actors/common/remove-resource.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { DropSourceSlots } from '../../../actors/postgres/importing/drop-source-slots.ts';
import { FollowSource } from '../../../actors/postgres/importing/follow-source.ts';
import { WatchCopy } from '../../../actors/postgres/importing/watch-copy.ts';
import { SECOND } from '../../../lib/time.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { dropAtDeletion, leaveSlots } from './dropping.ts';
import { followSource, watchCopy } from './following.ts';

const importing = defineStep({
  name: 'importing',
  region: 'import',
  description: 'Has the primary follow the source, verify the copy and cut over, and records how far that has come.',
  requires: specIsAdmitted,
  rules: [allow({ watchCopy }, WatchCopy), allow({ followSource }, FollowSource)],
});

/** A pause stops no import, since the source would keep WAL for it meanwhile. */
export const importRegion: RegionParts = { working: stepState(importing), whilePaused: importing };

export const droppingSourceSlots = defineStep({
  name: 'droppingSourceSlots',
  region: 'lifecycle',
  description: 'Removes what an import has made on its source.',
  deadline: { afterMs: 45 * SECOND },
  rules: [allow({ dropAtDeletion }, DropSourceSlots, EnsureResource, RemoveResource, WriteStatus)],
});

export const leavingSourceSlots = defineStep({
  name: 'leavingSourceSlots',
  region: 'lifecycle',
  description: 'Gives the SQL to run on a source that could not be reached.',
  rules: [allow({ leaveSlots }, WriteStatus)],
});
