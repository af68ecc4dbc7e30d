import { type Observation, runsFirstImage } from '../../../observe/postgres/observation.ts';

export function describeUnusedSettings(observation: Observation): string | undefined {
  const { jobs, from, repositories } = observation.cluster.spec.backup;
  const keeps = repositories.some(({ whenBehind }) => whenBehind === 'keep');
  const isJson = observation.cluster.spec.logFormat === 'json';
  const unused = [
    jobs && 'backup.jobs',
    from === 'standby' && 'backup.from',
    keeps && 'whenBehind',
    isJson && 'logFormat',
  ].filter(Boolean);
  return unused.length > 0 && observation.instances.some(runsFirstImage)
    ? `The cluster's image is too old to follow ${unused.join(' and ')}: set spec.image to a current one`
    : undefined;
}
