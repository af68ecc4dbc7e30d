import fc from 'fast-check';

/** Every fault comes once before any comes again. A longer run begins as a shorter one of its seed does. */
export function drawRounds(seed, count, faults, activities, mostSeconds) {
  const draw = (arbitrary) => fc.sample(fc.noBias(arbitrary), { seed, numRuns: count });
  const order = draw(fc.shuffledSubarray(faults, { minLength: faults.length })).flat();
  const circumstances = fc.record({
    activity: fc.constantFrom(...activities),
    target: fc.constantFrom('primary', 'primary', 'replica 1', 'replica 2'),
    afterMs: fc.integer({ min: 0, max: 6000 }),
    seconds: fc.integer({ min: 3, max: mostSeconds }),
  });
  return draw(circumstances).map((each, index) => ({ ...each, fault: order[index] }));
}

export function instanceFor(target, { primary, instances }) {
  const replicas = instances.map(({ name }) => name).filter((name) => name !== primary);
  return { primary, 'replica 1': replicas[0], 'replica 2': replicas[1] }[target];
}
