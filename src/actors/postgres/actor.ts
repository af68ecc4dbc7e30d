import type { Observation } from '../../observe/postgres/observation.ts';
import type { ProbeResult } from '../../observe/postgres/probe.ts';
import type { Findings } from '../../observe/postgres/task.ts';
import type { Command, CommonActor, CommonOutcome, CommonTools } from '../common/actor.ts';

export interface Tools extends CommonTools {
  observation: Observation;
}

/** What an actor may find out. Later observations hold it. */
interface Found extends Findings {
  probed?: { instance: string; probe: ProbeResult };
}

export type Outcome = CommonOutcome<Found>;
export type Actor<C extends Command> = CommonActor<C, Tools, Found>;
