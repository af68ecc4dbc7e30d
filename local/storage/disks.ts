import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, rename, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** XFS filesystems in sparse files, each mounted through a loop device. Every method is safe to repeat. */
export class Disks {
  readonly #directory: string;

  constructor(directory: string) {
    this.#directory = directory;
  }

  mountPoint(name: string): string {
    return join(this.#directory, name);
  }

  async create(name: string, bytes: number): Promise<void> {
    const file = this.#file(name);
    if (!existsSync(file)) {
      await writeFile(`${file}.partial`, '');
      await truncate(`${file}.partial`, bytes);
      await run('mkfs.xfs', ['-q', `${file}.partial`]);
      await rename(`${file}.partial`, file);
    }
    await mkdir(this.mountPoint(name), { recursive: true });
    if (!(await this.#isMounted(name))) await run('mount', ['-t', 'xfs', '-o', 'loop', file, this.mountPoint(name)]);
  }

  async grow(name: string, bytes: number): Promise<void> {
    const file = this.#file(name);
    if ((await stat(file)).size < bytes) await truncate(file, bytes);
    const { stdout: device } = await run('findmnt', ['--noheadings', '--output', 'SOURCE', this.mountPoint(name)]);
    await run('losetup', ['--set-capacity', device.trim()]);
    await run('xfs_growfs', [this.mountPoint(name)]);
  }

  async destroy(name: string): Promise<void> {
    if (await this.#isMounted(name)) await run('umount', ['--lazy', this.mountPoint(name)]);
    await rm(this.mountPoint(name), { recursive: true, force: true });
    await rm(this.#file(name), { force: true });
  }

  #file(name: string): string {
    return `${this.mountPoint(name)}.xfs`;
  }

  async #isMounted(name: string): Promise<boolean> {
    const path = this.mountPoint(name);
    return existsSync(path) && (await stat(path)).dev !== (await stat(this.#directory)).dev;
  }
}
