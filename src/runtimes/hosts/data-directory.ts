import { digest } from '../../lib/digest.ts';
import { MiB } from '../../lib/quantity.ts';
import { HostRefusal, type Shell } from './ssh.ts';

const PIECE_MIB = 16;
const MOST_FILES_IN_A_PIECE = 2000;

/** Whole small files and folders, or a part of one large file. */
export type Piece = { bytes: number } & ({ paths: string[] } | { path: string; offset: number });

export interface Entry {
  path: string;
  bytes: number;
}

export function piecesOf(entries: Entry[]): Piece[] {
  const limit = PIECE_MIB * MiB;
  const pieces: Piece[] = [];
  for (const { path, bytes } of entries) {
    const last = pieces.at(-1);
    if (bytes > limit) {
      for (let offset = 0; offset < bytes; offset += limit)
        pieces.push({ path, offset, bytes: Math.min(limit, bytes - offset) });
    } else if (last && 'paths' in last && last.bytes + bytes <= limit && last.paths.length < MOST_FILES_IN_A_PIECE) {
      last.paths.push(path);
      last.bytes += bytes;
    } else pieces.push({ paths: [path], bytes });
  }
  return pieces;
}

export interface DataDirectory {
  /** Changes if any file does. */
  listing: string;
  pieces: Piece[];
  read(piece: Piece): Promise<Buffer>;
}

function refusalOf(paths: string[], found: string, wanted: number): [string, string] | undefined {
  if (found !== String(wanted))
    return [
      'WrongVersion',
      `is of PostgreSQL ${found}, but spec.version is ${wanted}. source.import takes an older version`,
    ];
  if (paths.includes('postmaster.pid'))
    return [
      'SourceRunning',
      'has a postmaster.pid, so its server is running or was not shut down. Stop it cleanly first',
    ];
  if (paths.includes('backup_label'))
    return ['SourceRunning', 'is an unrecovered backup. Start it once, and stop it cleanly'];
  return paths.some((path) => path.startsWith('pg_tblspc/'))
    ? ['Tablespaces', 'has tablespaces, which do not fit one volume. source.import moves their tables']
    : undefined;
}

/** A stopped server's data directory on a host, which is only read. `where` names it in messages. */
export async function openDataDirectory(
  shell: Shell,
  directory: string,
  version: number,
  where: string,
): Promise<DataDirectory> {
  const marker = `${directory}/PG_VERSION`;
  const readMarker = (prefix: string[]): Promise<{ prefix: string[]; found: string }> =>
    shell([...prefix, 'cat', marker]).then((found) => ({ prefix, found: found.toString().trim().slice(0, 16) }));
  const { prefix, found } = await readMarker([]).catch((denial: unknown) =>
    readMarker(['sudo', '-n']).catch(() => Promise.reject(denial)),
  );
  const inside = (command: string[], stdin?: string): Promise<Buffer> =>
    shell([...prefix, 'sh', '-c', 'cd "$0" && exec "$@"', directory, ...command], stdin);

  const skipped = ['(', '-path', './log', '-o', '-path', './lost+found', ')', '-prune', '-o'];
  const listed = await inside(['find', '-L', '.', '-mindepth', '1', ...skipped, '-printf', '%y %s %T@ %P\\0']);
  const lines = listed
    .toString()
    .split('\0')
    .filter((line) => /^[df] /.test(line))
    .sort();
  // Folders sort first, so each is there before its files.
  const entries = lines.map((line): Entry => {
    const [type, size, , ...name] = line.split(' ');
    return { path: name.join(' '), bytes: type === 'f' ? Number(size) : 0 };
  });
  const refusal = refusalOf(
    entries.map(({ path }) => path),
    found,
    version,
  );
  if (refusal) throw new HostRefusal(refusal[0], `The data directory ${where} ${refusal[1]}`);

  const read = (piece: Piece): Promise<Buffer> =>
    'paths' in piece
      ? inside(
          [
            'tar',
            '--create',
            '--dereference',
            '--hard-dereference',
            '--no-recursion',
            '--null',
            '--files-from=-',
            '--file=-',
          ],
          piece.paths.join('\0'),
        )
      : inside([
          'dd',
          `if=${piece.path}`,
          'bs=1M',
          `skip=${piece.offset / MiB}`,
          `count=${PIECE_MIB}`,
          'iflag=fullblock',
        ]);
  return { listing: digest([where, lines]), pieces: piecesOf(entries), read };
}
