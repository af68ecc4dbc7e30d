import { PatchMetadata } from '../../../actors/common/patch-metadata.ts';
import { StopInstance } from '../../../actors/common/stop-instance.ts';
import { SetQuorum } from '../../../actors/redis/set-quorum.ts';
import { allow, defineStep } from '../../cluster/define-step.ts';
import { stepState } from '../../cluster/step-state.ts';
import { paused } from '../../common/pausing/chart.ts';
import { awaitGroupFile, refreshGroupFile } from '../resources/group.ts';
import { refuseToLoseKeys, setQuorum, stopInOrder } from './pausing.ts';

const settingFailover = defineStep({
  name: 'settingFailover',
  region: 'lifecycle',
  description: 'Turns failover off for maintenance, and on for any other pause.',
  rules: [allow({ setQuorum }, SetQuorum), allow({ refreshGroupFile }, PatchMetadata), allow({ awaitGroupFile })],
});

const stopping = defineStep({
  name: 'stopping',
  region: 'lifecycle',
  description: 'Stops the Sentinels, the master and the replicas, in that order, and keeps them stopped.',
  rules: [allow({ refuseToLoseKeys }), allow({ stopInOrder }, StopInstance)],
});

export const pausedGroup = paused(settingFailover, {
  initial: stopping.name,
  states: { [stopping.name]: stepState(stopping) },
});
