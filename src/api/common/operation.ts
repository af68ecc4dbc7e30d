import { z } from 'zod';
import { type Run, runStatus } from './run.ts';

export const commonOperationStatus = runStatus.extend({
  queuedBehind: z.string().optional().describe('The UID of the operation that it last waited for.'),
  from: z.string().optional().describe('The primary when it began.'),
  to: z.string().optional().describe('The primary that it is to end with.'),
  replaces: z.array(z.string()).optional().describe('The UIDs of the pods to restart, or of the volume to rebuild.'),
});

export type CommonOperationStatus = z.output<typeof commonOperationStatus>;

export interface CommonOperation extends Run {
  spec: Run['spec'] & { instance?: string; dataID?: string };
  status?: CommonOperationStatus;
}
