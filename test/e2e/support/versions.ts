import { expect } from 'vitest';
import { eventually } from './kube.ts';

/** As `scripts/local up --with versions` has built it. The names are `17_FULL`, `18_FULL` and `EXTENDED`. */
export function imageNamed(name) {
  const image = process.env[`HOWDAH_POSTGRES_${name}_IMAGE`];
  if (!image) throw new Error(`there is no image ${name}: run scripts/local up --with versions`);
  return image;
}

export async function serverVersion(db) {
  const [{ major }] = await db.query("SELECT current_setting('server_version_num')::int / 10000 AS major");
  return major;
}

/** Waits until the upgrade has ended on that version. */
export async function upgraded(db, version, seconds = 600) {
  const status = await eventually(async () => {
    const found = await db.status();
    expect([found.Ready, found.version, found.upgrade], found.step).toEqual(['True', version, undefined]);
    return found;
  }, seconds);
  expect(await serverVersion(db)).toBe(version);
  return status;
}

/** A maintenance window that is closed for hours from now. */
export function closedWindow() {
  const hour = `${(new Date().getUTCHours() + 12) % 24}`.padStart(2, '0');
  return [{ start: `${hour}:00`, end: `${hour}:01` }];
}
