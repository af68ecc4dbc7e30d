import { defineGuard } from '../../cluster/guard.ts';
import type { Context } from '../types.ts';
import { isAdmitted } from './admission.ts';

export const specIsAdmitted = defineGuard('the spec is admitted', ({ observation }: Context) =>
  isAdmitted(observation),
);

export const specIsInvalid = defineGuard('the spec is invalid', ({ observation }: Context) => !!observation.invalid);

export const specAwaitsAdmission = defineGuard(
  'a valid spec has yet to be admitted',
  ({ observation }: Context) => !observation.invalid && !isAdmitted(observation),
);
