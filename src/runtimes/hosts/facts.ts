import { z } from 'zod';
import type { LiveObject, Manifest } from '../../api/common/objects.ts';
import { dockerLabels, ETCD, POSTGRES_UID } from '../../api/postgres/host-names.ts';
import { digest } from '../../lib/digest.ts';
import { readJson } from '../../lib/read-json.ts';
import { shellWord as word } from '../../lib/shell.ts';
import type { Container, HostFacts } from '../../observe/postgres/host-report.ts';

const FORMAT = `container {"id":{{json .Id}},"created":{{json .Created}},"restarts":{{.RestartCount}},"image":{{json .Config.Image}},"labels":{{json .Config.Labels}},"status":{{json .State.Status}},"started":{{json .State.StartedAt}}}`;

/** It changes nothing. Each line is a word that says what follows. */
export function factsScript(dataPath: string): string {
  const filter = word(`label=${dockerLabels.dataPath}=${dataPath}`);
  return `echo "clock $(date +%s)"
    lock=${word(`${dataPath}/lock`)}
    [ ! -f "$lock" ] || { exec 9<"$lock"; flock --shared --wait 25 9; }
    say() { printf '%s ' "$1"; tr '\\n' ' '; echo; }
    nearest=${word(dataPath)}
    while [ ! -d "$nearest" ]; do nearest=$(dirname "$nearest"); done
    df -Pk "$nearest" | tail -n 1 | sed 's/^/disk /'
sed -n '/32 host LOCAL/{x;s/.* /address /p;x;};h' /proc/net/fib_trie
    cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | sed -n 's/^ *[0-9]*: [0-9A-F]*:\\([0-9A-F]*\\) [0-9A-F:]* 0A .*/port \\1/p'
    if ids=$(timeout 10 docker ps --all --quiet --no-trunc --filter ${filter} 2>&1); then
      # One may be removed meanwhile.
      found=$([ -z "$ids" ] || timeout 10 docker inspect --format ${word(FORMAT)} $ids 2>/dev/null) || [ $? = 1 ]
      printf '%s\\n' "$found"
      for id in $(printf '%s\\n' "$found" | sed -n '/"status":"running"/!s/^container {"id":"\\([0-9a-f]*\\)".*/\\1/p'); do
        docker logs --tail 1 "$id" 2>&1 | say "said $id"
      done
    else
      printf %s "\${ids:-it does not answer}" | say docker
    fi
    [ -e ${word(dataPath)} ] || exit 0
    cd ${word(dataPath)}
    ls -A | sed 's/^/entry /'
    [ -f owner ] || exit 0
    say owner <owner
    [ ! -f pull-problem ] || say pull <pull-problem
    [ ! -d ${ETCD}/data/member/wal ] || echo etcd
    for each in volumes/*/ stopping/*; do [ ! -e "$each" ] || echo "has $each"; done
    for each in stopping/*; do [ ! -e "$each" ] || flock --nonblock --shared 8 8<"$each" || echo "has busy/$each"; done 2>/dev/null
    for each in records/*; do case $each in *.new) ;; *) cat "$each" 2>/dev/null | say record ;; esac; done
    for each in tmp/*/volume-report; do [ ! -f "$each" ] || cat "$each" | say "report $each"; done
    [ ! -d files ] || find files -type f -user ${POSTGRES_UID} \\( -perm 600 -o -path 'files/host/*' \\) -exec sha256sum {} + | sed 's/^/file /'`;
}

const inspected = z.object({
  id: z.string(),
  created: z.string(),
  restarts: z.number(),
  image: z.string(),
  labels: z.record(z.string(), z.string()),
  status: z.string(),
  started: z.string(),
});
const owner = z.object({ namespace: z.string(), name: z.string(), uid: z.string() });
const anything = z.record(z.string(), z.unknown());

function split(line: string): [first: string, rest: string] {
  const [first = '', ...rest] = line.split(' ');
  return [first, rest.join(' ').trim()];
}

function recordsIn(lines: string[]): LiveObject[] {
  return lines.map(split).flatMap(([sum, json]) => {
    const object = readJson(anything, json);
    return object && digest(object) === sum ? (object as LiveObject) : [];
  });
}

export function parseFacts(output: string, sentAt: number, now: number): HostFacts {
  const lines = output.split('\n').map(split);
  const all = (tag: string): string[] => lines.flatMap(([first, rest]) => (first === tag ? rest : []));
  const keyed = (tag: string): Map<string, string> => new Map(all(tag).map(split));
  const [clock, has] = [Number(all('clock')[0]) * 1000, all('has')];
  const [, total, free] = / (\d+) +\d+ +(\d+) +\d+% /.exec(all('disk')[0] ?? '') ?? [];
  if (!clock || !total) throw new Error("its shell's answer cannot be read");
  const containers = all('container').map((json): Container => {
    const { id, created, restarts, image, labels, status, started } = inspected.parse(JSON.parse(json));
    const name = labels[dockerLabels.name] ?? '';
    return {
      id,
      name,
      image,
      restarts,
      clusterUID: labels[dockerLabels.clusterUID] ?? '',
      incarnation: labels[dockerLabels.incarnation] ?? '',
      hash: labels[dockerLabels.hash] ?? '',
      state: status,
      createdAt: Date.parse(created),
      startedAt: Date.parse(started),
      lastWords: keyed('said').get(id),
      stopping: has.includes(`stopping/${id}`),
      isBeingStopped: has.includes(`busy/stopping/${id}`),
      pod: readJson(anything, labels[dockerLabels.pod]) as Manifest | undefined,
      volumeReport: keyed('report').get(`tmp/${name}/volume-report`),
    };
  });
  const [image, message] = split(all('pull')[0] ?? '');
  const [said] = all('owner');
  return {
    // It read its clock at some moment between the two, and cut it to a second.
    skewMs: clock - Math.min(Math.max(clock, sentAt - 1000), now),
    diskBytes: Number(total) * 1024,
    freeBytes: Number(free) * 1024,
    listening: all('port').map((hex) => Number.parseInt(hex, 16)),
    entries: all('entry'),
    addresses: [...new Set(all('address'))],
    owner: readJson(owner, said),
    dockerProblem: all('docker')[0]?.slice(0, 200),
    containers,
    records: recordsIn(all('record')),
    volumes: has.flatMap((path) => /^volumes\/(.+)\/$/.exec(path)?.[1] ?? []),
    files: Object.fromEntries(
      all('file')
        .map(split)
        .map(([sum, path]) => [path.replace('files/', ''), sum]),
    ),
    hasEtcdData: all('etcd').length > 0,
    pullProblem: image ? { image, message: message.slice(0, 300) } : undefined,
  };
}
