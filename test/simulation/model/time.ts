// Whatever takes time in the model is a generator, which is resumed once a step.

export const SECOND = 1000;

export const timestamp = (time = Date.now()) => new Date(time).toISOString().replace(/\.\d+/, '');

export function* waitUntil(holds) {
  while (!holds()) yield;
}

export function* sleep(ms) {
  const end = Date.now() + ms;
  yield* waitUntil(() => Date.now() >= end);
}
