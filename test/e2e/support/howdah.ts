import { execFile, spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import { apply } from './kube.ts';
import { isRecord } from './product.ts';

/** Runs the command, and gives its exit code and output. */
export function attempt(args, { input = '', env = {} } = {}) {
  return new Promise((resolve) => {
    const child = execFile('howdah', args, { env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => undefined).end(input);
  });
}

function edited(value, edit) {
  if (!isRecord(edit)) return edit;
  const fields = Object.entries(edit).map(([key, inner]) => [
    key,
    inner === null ? undefined : edited(value?.[key], inner),
  ]);
  return { ...value, ...Object.fromEntries(fields) };
}

const EVENTS = { restart: 'Restart', switchover: 'Switchover', rebuild: 'Rebuild', remove: 'ScaleDown' };

/** Edits the cluster's file, plans it and applies it. Gives the disruptive steps taken, which must be those planned. */
export async function planAndApply(db, edit) {
  const file = JSON.parse(
    (await db.resource()).metadata.annotations['kubectl.kubernetes.io/last-applied-configuration'],
  );
  const manifest = { ...file, spec: edited(file.spec, edit) };
  const { stdout, stderr } = await attempt(['plan', '-f', '-', '-o', 'json'], { input: JSON.stringify(manifest) });
  expect(stderr).toBe('');
  const planned = JSON.parse(stdout)
    .plans[0].steps.filter(({ action }) => EVENTS[action])
    .map(({ action, instance }) => `${EVENTS[action]} ${instance}`);

  const steps = await db.watchSteps();
  await apply(manifest);
  await db.ready(400);
  const taken = await steps();
  // Moving the pod to its new volume is part of a rebuild.
  const whole = taken.filter(
    (step, index) => taken[index - 1] !== step.replace('Restart', 'Rebuild') || !step.startsWith('Restart'),
  );
  expect(planned, `the plan for ${JSON.stringify(edit)}`).toEqual(whole);
  return taken;
}

/** Runs `howdah ui` until the test ends, and gives its address. */
export async function forwardVisualizer(onTestFinished, [program, ...first] = ['howdah']) {
  const ui = spawn(program, [...first, 'ui', '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void ui.kill());
  for await (const line of createInterface(ui.stdout)) {
    const [address] = /http:\/\/127\.0\.0\.1:\d+\//.exec(line) ?? [];
    if (address) return address;
  }
  throw new Error('howdah ui ended without an address');
}
