import { WriteStatus } from '../../../actors/common/write-status.ts';
import { allow, defineStep, type Step } from '../../cluster/define-step.ts';
import type { CommonRule } from '../../cluster/types.ts';
import type { StatusParts } from './parts.ts';
import { reportStatus } from './report.ts';

export function reportingStep(parts: StatusParts): Step {
  const report: CommonRule<WriteStatus> = (_, context) => reportStatus(parts, context);
  return defineStep({
    name: 'reporting',
    region: 'reporting',
    description: "Writes status and Events from the other regions' decisions.",
    rules: [allow({ report }, WriteStatus)],
  });
}
