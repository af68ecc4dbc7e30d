import { BaseSequencer } from 'vitest/node';

/**
 * Files start in the order of these parts of their paths, and all others after them. The longest come first, so that
 * none is left to run by itself at the end. Those that wait for the same lock lie far apart.
 */
const ORDER = [
  'hosts/faults',
  'failover/nodes',
  'changes/edits',
  'scenarios/backups/',
  'restores/in-place',
  'restores/standby',
  'poolers/',
  // From here on files use the hosts, which the first has had to itself.
  'failover/patroni-records',
  'restores/timelines',
  'hosts/dead-ends',
  'scenarios/restores/',
  'scenarios/access/',
  'failover/',
  'scenarios/hosts/',
  'journeys/hosts',
  'operator/lease',
  'scenarios/disks/',
  'scenarios/changes/',
  'journeys/failover',
  'journeys/backup',
  'journeys/change',
  'scenarios/',
];

export class LongestFirst extends BaseSequencer {
  async sort(files) {
    const rankOf = ({ moduleId }) => [...ORDER, ''].findIndex((part) => moduleId.includes(part));
    const groupOf = ({ project }) => project.config.sequence.groupOrder;
    return (await super.sort(files)).toSorted((a, b) => groupOf(a) - groupOf(b) || rankOf(a) - rankOf(b));
  }
}
