import { reportingStep } from '../../common/status/chart.ts';
import { statusParts } from './parts.ts';

export const reporting = reportingStep(statusParts);
