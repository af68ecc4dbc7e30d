import type { SSHSource } from '../../../api/postgres/source-spec.ts';
import { describeBytes } from '../../../lib/quantity.ts';
import { SECOND } from '../../../lib/time.ts';
import { type DataDirectory, openDataDirectory, type Piece } from '../../../runtimes/hosts/data-directory.ts';
import { withShell } from '../../../runtimes/hosts/ssh.ts';
import { type Command, Refusal } from '../../common/actor.ts';
import type { Actor, Outcome, Tools } from '../actor.ts';
import { asFailedTask } from '../backups/run-task.ts';
import { readSSHLogin } from '../user-secrets.ts';

const COPY_FOR_MS = 12 * SECOND;

const sizeOf = (pieces: Piece[]): number => pieces.reduce((sum, { bytes }) => sum + bytes, 0);

async function copySome(
  directory: DataDirectory,
  instance: string,
  where: string,
  { observation, run }: Tools,
): Promise<Outcome> {
  const { listing, pieces } = directory;
  const total = describeBytes(sizeOf(pieces));
  if (sizeOf(pieces) > (observation.instances.find(({ name }) => name === instance)?.volume?.requestedBytes ?? 0))
    throw new Refusal('DataDoesNotFit', `${where} takes ${total}, more than the volume: raise storage.size`);
  const receive = async (part: (string | number)[], data?: Buffer): Promise<number> =>
    Number(await run(instance, ['howdah-receive', listing, ...part.map(String)], data));
  let next = await receive([]);
  // Only a run that finds nothing left says so, since its listing shows that no file changed meanwhile.
  if (next === pieces.length) return { result: 'done', task: { phase: 'succeeded', message: `Copied ${where}` } };
  const end = Date.now() + COPY_FOR_MS;
  for (let piece = pieces[next]; piece && Date.now() < end; piece = pieces[next]) {
    next = await receive('path' in piece ? [next, piece.path, piece.offset] : [next], await directory.read(piece));
  }
  const message = `Copying ${where}: ${describeBytes(sizeOf(pieces.slice(0, next)))} of ${total}`;
  return { result: 'done', task: { phase: 'running', message } };
}

export type CopyFromHost = Command<'CopyFromHost', { instance: string; source: SSHSource }>;

/** Copies for a few seconds. The volume remembers how far it has come, so the next run, or operator, goes on there. */
export const CopyFromHost: Actor<CopyFromHost> = {
  type: 'CopyFromHost',
  run: ({ instance, source }, tools) => {
    const where = `${source.host}:${source.path}`;
    const copy = async (): Promise<Outcome> =>
      withShell(await readSSHLogin(tools, source), tools.signal, async (shell) => {
        const directory = await openDataDirectory(shell, source.path, tools.observation.cluster.spec.version, where);
        return copySome(directory, instance, where, tools);
      });
    return copy().catch(asFailedTask);
  },
};
