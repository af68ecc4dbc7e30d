import { defineGuard } from '../../cluster/guard.ts';
import type { Context } from '../types.ts';
import { isAdmitted } from './admission.ts';

export const specIsAdmitted = defineGuard('the spec is admitted', ({ observation }: Context) =>
  isAdmitted(observation),
);
