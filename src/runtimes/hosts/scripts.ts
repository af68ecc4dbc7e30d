import { randomUUID } from 'node:crypto';
import type { LiveObject } from '../../api/common/objects.ts';
import {
  containerName,
  dockerLabels,
  ETCD,
  type HostedCluster,
  onHost,
  POSTGRES_UID,
} from '../../api/postgres/host-names.ts';
import { hashOf } from '../../builders/postgres/hosts/containers.ts';
import { FILE_DIRECTORIES } from '../../builders/postgres/hosts/files.ts';
import { canonical, digest } from '../../lib/digest.ts';
import { shellWord as word } from '../../lib/shell.ts';
import type { ContainerSpec } from '../../observe/postgres/host-report.ts';

// Whatever changes a host, as POSIX shell. Each may be run again.

export const PULLING = 'howdah: pulling the image';
const OWNED = `${POSTGRES_UID}:${POSTGRES_UID}`;

const words = (all: string[]): string => all.map(word).join(' ');
const ownerOf = ({ namespace, name, uid }: HostedCluster): string => canonical({ namespace, name, uid });

/** It outlasts the connection, and does not hold the lock. */
const detached = (command: string): string => `setsid sh -c ${word(command)} >/dev/null 2>&1 9>&- &`;

/** `printf` is built into the shell, so the text stands on no command line. */
const draft = (path: string, text: string): string => `printf %s ${word(text)} >${word(path)}`;

const writeWhole = (path: string, text: string): string =>
  `${draft(`${path}.new`, text)}; sync ${word(`${path}.new`)}; mv ${word(`${path}.new`)} ${word(path)}`;

/** Gone at once, however long it takes to delete. */
const discard = (paths: string): string =>
  `mkdir -p trash; bin=$(mktemp -d trash/XXXXXX)
   for each in ${paths}; do [ ! -e "$each" ] || mv "$each" "$bin"; done
   ${detached('rm -rf trash/*')}`;

const ours = ({ spec }: HostedCluster): string =>
  `docker ps --all --quiet --filter ${word(`label=${dockerLabels.dataPath}=${spec.hosts.dataPath}`)}`;

/** The lines run in `dataPath`, only while that is still this cluster's, and under a lock that the facts script waits for. */
export function guarded(cluster: HostedCluster, lines: string): string {
  return `cd ${word(onHost(cluster))}
    exec 9>>lock; flock --wait 20 9
    [ "$(cat owner)" = ${word(ownerOf(cluster))} ] || { echo "dataPath is no longer this cluster's" >&2; exit 1; }
    ${lines}`;
}

/** Makes `dataPath` this cluster's. Of an earlier cluster of its name, only the volumes stay. */
export function claimScript(cluster: HostedCluster, former?: object): string {
  const expected = former ? canonical(former) : '';
  return `mkdir -p ${word(onHost(cluster))}; cd ${word(onHost(cluster))}
    exec 9>>lock; flock --wait 20 9
    [ "$(cat owner 2>/dev/null)" = ${word(expected)} ] || { echo 'dataPath has just been taken' >&2; exit 1; }
    chmod 700 .
    for id in $(${ours(cluster)}); do docker rm --force "$id"; done
    rm -rf ${ETCD} files tmp stopping records/StatefulSet.*
    ${writeWhole('owner', ownerOf(cluster))}`;
}

export const markScript = (cluster: HostedCluster): string =>
  `cd ${word(onHost(cluster))}; ${writeWhole('owner', ownerOf(cluster))}`;

/** Every file is written before any takes its place, so that a key and its certificate change together. */
export function filesScript(written: Record<string, string>, removed: string[]): string {
  const paths = Object.keys(written);
  const drafts = paths.map((path) => `drafts/${path.replace('/', '.')}`);
  return [
    'rm -rf drafts; mkdir drafts',
    `install -d -m 755 ${FILE_DIRECTORIES.map((name) => `files/${name}`).join(' ')}`,
    ...paths.map((path, index) => draft(drafts[index] ?? '', written[path] ?? '')),
    `chown -R ${OWNED} drafts; chmod 644 drafts/host.* 2>/dev/null || true; sync -f drafts`,
    ...paths.map((path, index) => `mv -T ${words([drafts[index] ?? '', `files/${path}`])}`),
    ...removed.map((path) => `rm -f ${word(`files/${path}`)}`),
  ].join('\n');
}

const recordPath = ({ kind, metadata }: LiveObject): string => `records/${kind}.${metadata.name}`;

/** With a digest, by which an edit shows. A new claim gets its directory first. */
export function recordScript(object: LiveObject, isNewVolume = false): string {
  const volume = word(`volumes/${object.metadata.name}`);
  return [
    'mkdir -p records volumes',
    isNewVolume ? `[ -d ${volume} ] || install -d -m 700 -o ${POSTGRES_UID} -g ${POSTGRES_UID} ${volume}` : '',
    writeWhole(recordPath(object), `${digest(object)} ${canonical(object)}`),
  ].join('\n');
}

export const removeWorkloadScript = (name: string): string => `rm -f ${word(`records/StatefulSet.${name}`)}`;

export const deleteVolumeScript = (name: string): string =>
  `${discard(word(`volumes/${name}`))}\nrm -f ${word(`records/PersistentVolumeClaim.${name}`)}`;

export const startScript = (id: string): string => `docker unpause ${word(id)} 2>/dev/null || docker start ${word(id)}`;

/** A container that it replaces goes only once the image is there. */
export function runScript(cluster: HostedCluster, spec: ContainerSpec, replaces?: string): string {
  const { name, image, options, firstOptions = [], command, directories = [] } = spec;
  const incarnation = randomUUID();
  const marks = {
    [dockerLabels.incarnation]: incarnation,
    [dockerLabels.dataPath]: cluster.spec.hosts.dataPath,
    [dockerLabels.clusterUID]: cluster.uid,
    [dockerLabels.name]: name,
    [dockerLabels.hash]: hashOf(spec),
  };
  const run = [
    'docker',
    'run',
    '--detach',
    '--pull=never',
    `--name=${containerName(cluster, name)}`,
    ...Object.entries(marks).map(([label, value]) => `--label=${label}=${value}`),
    `--env=HOWDAH_INCARNATION=${incarnation}`,
    ...options,
    ...firstOptions,
    '--',
    image,
    ...command,
  ];
  const pull = `said=$(docker pull --quiet -- ${word(image)} 2>&1) && rm -f pull-problem || printf '%s %s' ${word(image)} "$said" >pull-problem`;
  return [
    `if ! docker image inspect -- ${word(image)} >/dev/null 2>&1; then`,
    detached(`flock --nonblock pull-lock sh -c ${word(pull)}`),
    `echo ${word(PULLING)}; exit; fi; rm -f pull-problem`,
    replaces ? `docker stop --time 10 ${word(replaces)}; docker rm ${word(replaces)}` : '',
    ...directories.map(
      ({ path, keep, mark }) =>
        `${keep ? '' : `rm -rf ${word(path)}; `}install -d -m 700 -o ${POSTGRES_UID} -g ${POSTGRES_UID} ${word(path)}${mark ? `; touch ${word(`${path}/${mark}`)}` : ''}`,
    ),
    words(run),
  ].join('\n');
}

/** PostgreSQL may take minutes to stop. The mark says meanwhile that the container is going. */
export function stopScript(id: string): string {
  const mark = word(`stopping/${id}`);
  const stop = `docker stop ${word(id)}; docker rm --force ${word(id)}; docker inspect ${word(id)} || rm ${mark}`;
  return `mkdir -p stopping; touch ${mark}\n${detached(`flock --wait 1 ${mark} sh -c ${word(stop)}`)}`;
}

export const forgetEtcdScript = (id?: string): string =>
  `${id ? `docker rm --force ${word(id)}` : ''}\n${discard(ETCD)}`;

/** `howdah-etcd` finds the mark, and makes this member the whole of etcd, with the keys that it has. */
export const reviveEtcdScript = (id: string): string => `touch ${ETCD}/revive; docker restart --time 2 ${word(id)}`;

/** Kept volumes stay marked as this cluster's, so that only one of its name opens them. */
export function vacateScript(cluster: HostedCluster, keepVolumes: boolean): string {
  return `for id in $(${ours(cluster)}); do docker stop --time 5 "$id"; docker rm --force "$id"; done
    rm -rf ${ETCD} files drafts tmp stopping records/StatefulSet.* pull-lock pull-problem
    ${keepVolumes ? '' : 'rm -rf volumes trash records; rm owner lock'}`;
}
