import { FetchCertificate } from '../../../actors/common/certificates/fetch-certificate.ts';
import { CopySecrets } from '../../../actors/common/copy-secrets.ts';
import { WriteStatus } from '../../../actors/common/write-status.ts';
import { EnsureAccess } from '../../../actors/postgres/access/ensure-access.ts';
import { EnsureLookup } from '../../../actors/postgres/access/ensure-lookup.ts';
import { EnsureOwnRoles } from '../../../actors/postgres/access/ensure-own-roles.ts';
import { PrepareSlot } from '../../../actors/postgres/members/prepare-slot.ts';
import { EnsureLogTable } from '../../../actors/postgres/monitoring/ensure-log-table.ts';
import { EnsureMonitoring } from '../../../actors/postgres/monitoring/ensure-monitoring.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import type { RegionParts } from '../../cluster/region.ts';
import { stepState } from '../../cluster/step-state.ts';
import { specIsAdmitted } from '../admission/guards.ts';
import { givenCertificate } from '../certificates/certificates.ts';
import { prepareSlots } from '../configuration/new-slots.ts';
import { keepLogTable, keepMonitoring } from '../monitoring/monitoring.ts';
import { poolerLookup } from '../poolers/poolers.ts';
import { keepOwnRoles } from './own-roles.ts';
import { keepAccess } from './roles.ts';
import { copySecrets } from './secret-copies.ts';

const keepingAccess = defineStep({
  name: 'keepingAccess',
  region: 'access',
  description: "Keeps roles, databases and their Secrets as declared, and reads the user's certificate.",
  requires: specIsAdmitted,
  rules: [
    allow({ givenCertificate }, FetchCertificate),
    allow({ copySecrets }, CopySecrets),
    allow({ keepAccess }, EnsureAccess, WriteStatus),
    allow({ keepOwnRoles }, EnsureOwnRoles),
    allow({ poolerLookup }, EnsureLookup),
    allow({ keepMonitoring }, EnsureMonitoring),
    allow({ keepLogTable }, EnsureLogTable),
    allow({ prepareSlots }, PrepareSlot),
  ],
});

export const accessRegion: RegionParts = { working: stepState(keepingAccess) };
