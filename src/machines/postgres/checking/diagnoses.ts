import { posix } from 'node:path';
import type { Diagnose } from '../../../actors/common/diagnose.ts';
import type { MakeDirectory } from '../../../actors/postgres/members/make-directory.ts';
import { paths } from '../../../api/postgres/names.ts';
import { digest } from '../../../lib/digest.ts';
import { MINUTE } from '../../../lib/time.ts';
import { normalEvent } from '../../common/decisions.ts';
import { diagnose, diagnosisOf } from '../../common/diagnosis/diagnoses.ts';
import { pollEvery } from '../../common/polling.ts';
import { isUp } from '../members/health.ts';
import type { Rule } from '../types.ts';

export const diagnoses: Rule<Diagnose> = (observation) =>
  diagnose(
    observation,
    observation.instances.filter((instance) => !isUp(observation, instance)),
  );

/** A replica stops at CREATE TABLESPACE unless it has the directory. Only one on the data volume would last. */
export const makeTablespaceDirectories: Rule<MakeDirectory> = (observation) =>
  observation.instances.flatMap((instance) => {
    const [, path = ''] =
      /^FATAL: directory "(.*)" does not exist/.exec(diagnosisOf(observation, instance).logged ?? '') ?? [];
    const isOnVolume =
      posix.normalize(path).startsWith(`${paths.data}/`) &&
      !`${posix.normalize(path)}/`.startsWith(`${paths.data}/pgdata/`);
    if (!isOnVolume || !instance.pod?.reachable || isUp(observation, instance)) return [];
    const reason = `Making the directory ${path} on ${instance.name}, for a tablespace`;
    const poll = { key: `tablespace ${instance.name}`, version: digest([path, instance.pod.volume]) };
    const command = {
      type: 'MakeDirectory',
      instance: instance.name,
      path,
      events: normalEvent('Repair', reason),
    } as const;
    return pollEvery(observation, poll, MINUTE, command, reason);
  });
