import { spawn } from 'node:child_process';
import { once } from 'node:events';

/** A worker runs one file at a time, so what a file holds alone, its tests need not ask for. */
const heldAlone = new Set();

/** Waits for a lock among the test workers, and gives what releases it. It also ends with the worker. */
export async function lock(name, mode) {
  if (heldAlone.has(name)) return () => undefined;
  const holder = spawn('flock', [`--${mode}`, `${process.env.HOWDAH_LOCAL_STATE}/${name}.lock`, 'cat']);
  holder.stdin.write('\n');
  await once(holder.stdout, 'data');
  if (mode === 'exclusive') heldAlone.add(name);
  return () => {
    heldAlone.delete(name);
    holder.stdin.end();
  };
}
