import { WriteStatus } from '../../../actors/postgres/write-status.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { report } from './report.ts';

export const reporting = defineStep({
  name: 'reporting',
  region: 'reporting',
  description: "Writes status and Events from the other regions' decisions.",
  rules: [allow({ report }, WriteStatus)],
});
