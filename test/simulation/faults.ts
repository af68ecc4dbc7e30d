const WATCHED = [
  'pods',
  'configmaps',
  'statefulsets',
  'persistentvolumeclaims',
  'secrets',
  'postgresclusters',
  'postgresoperations',
  'postgresbackups',
];

/** A trouble that lasts for up to this many seconds. */
const lasting =
  (trouble, seconds) =>
  ({ world, random }) =>
    world.afflict(typeof trouble === 'string' ? trouble : trouble(world, random), random.between(1, seconds));

const onAContainer =
  (what, strike) =>
  ({ world, random }) => {
    const container = random.pick([...world.containers.values()]);
    if (!container) return;
    world.trace('FAULT', `${container.name} ${what}`);
    strike(container, world);
  };

function deleteConfigMaps({ world, random }) {
  const keys = random.pick([['sync'], ['leader'], ['sync', 'leader'], ['config', 'failover', 'sync', 'leader']]);
  world.trace('FAULT', `Patroni's ConfigMaps are deleted: ${keys.join(', ')}`);
  for (const key of keys) world.api.delete('ConfigMap', `${world.name}.patroni-${key}`);
}

function deleteAppliedSpec({ world }) {
  world.trace('FAULT', 'the record of the last valid spec is deleted');
  world.api.delete('ConfigMap', `${world.name}.spec`);
}

/** As if it had been restored from a copy that was made before the cluster had data. */
function stripClaim({ world, random }) {
  const claim = random.pick(world.api.list('PersistentVolumeClaim'));
  if (!claim) return;
  world.trace('FAULT', `the claim ${claim.metadata.name} loses its system identifier`);
  world.api.patch(claim.kind, claim.metadata.name, { metadata: { annotations: { 'howdah.dev/system-id': null } } });
}

/** What a seeded run picks from. Each ends by itself, and none may cost an acknowledged row. */
export const faults = [
  lasting('writes fail', 10),
  lasting('writes lose their answers', 10),
  lasting('commands fail', 10),
  lasting('commands lose their answers', 10),
  lasting('the network is slow', 20),
  lasting('the repository is down', 20),
  lasting((_, random) => `the watch of ${random.pick(WATCHED)} is behind`, 20),
  lasting(() => 'the watch of pods is behind', 20),
  lasting((_, random) => `the watch of ${random.pick(WATCHED)} is broken`, 30),
  lasting((world, random) => `${random.pick(world.instances())} is slow`, 40),
  lasting((world, random) => `${random.pick(world.instances())} is cut off`, 30),
  onAContainer('is deleted', ({ name }, { api, evicted }) => {
    evicted.add(name);
    api.delete('Pod', name);
  }),
  onAContainer('crashes', (container) => container.crash()),
  deleteConfigMaps,
  deleteAppliedSpec,
  stripClaim,
  (simulation) => simulation.killOperator(simulation.random.between(0, 20)),
];
