import type { TaskState } from '../../../api/postgres/contract/tasks.ts';
import type { Observation } from '../../../observe/postgres/observation.ts';
import { lastResultOf, type Poll } from '../../common/polling.ts';

export function lastTaskState(observation: Observation, poll: Poll): TaskState {
  return lastResultOf(observation, poll)?.task ?? { phase: 'absent', message: '' };
}
