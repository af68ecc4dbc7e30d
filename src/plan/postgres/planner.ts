import { POSTGRES } from '../../api/postgres/names.ts';
import type { Planner } from '../common/plan.ts';
import { investigate } from './investigate.ts';
import { makePlan } from './make-plan.ts';
import { stepsOf } from './run.ts';

export const postgresPlanner: Planner = {
  kind: POSTGRES.kind,
  planCluster: async (address, manifest, context) => makePlan(await investigate(address, manifest, context)),
  stepsOf,
};
