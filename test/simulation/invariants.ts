import { hasRecord } from './model/data.ts';
import { SECOND } from './model/time.ts';

// The rules that keep data safe. Each is judged by the model's own state, never by what the operator believes.
// A rule is made anew for each run, and has any of these checks, each of which gives what is wrong, if anything is:
//   afterStep()      after each step of the model, and each write
//   onWrite(write)   when a write of the operator's has changed something
//   onText(text)     for each command line, log line, status and Event

/** The operator asks the primary just before it acts. What breaks after that, it cannot know of. */
const UNKNOWABLE_MS = 2 * SECOND;
/** A command that has begun may finish its calls. */
const COMMAND_MS = 5 * SECOND;

const isDeletionOf = (kind, { action, object }) => action === 'delete' && object.kind === kind;
const isScratch = ({ metadata }) => !!metadata.labels?.['howdah.dev/scratch'];

/** The instance that this write stops or restarts. What an earlier cluster of the same name left behind is none. */
function disrupted(write, { cluster }) {
  const { action, instance, before, object } = write;
  if (action === 'restart PostgreSQL') return instance;
  if (object?.metadata.labels?.['howdah.dev/cluster-uid'] !== cluster?.metadata.uid) return undefined;
  if (isDeletionOf('Pod', write)) return object.metadata.labels['howdah.dev/instance'];
  const isScaledDown = object?.kind === 'StatefulSet' && before?.spec.replicas > object.spec.replicas;
  return isScaledDown || isDeletionOf('StatefulSet', write) ? object.metadata.name : undefined;
}

/** The user has asked for something that stops every instance. */
function mayStopAll({ cluster, api }) {
  const isRestoring = ({ spec, status }) =>
    ['Restore', 'RestartImport'].includes(spec.type) && status?.phase === 'Running';
  return (
    !!cluster?.metadata.deletionTimestamp ||
    cluster?.metadata.annotations?.['howdah.dev/pause'] === 'hibernate' ||
    ['upgrading', 'starting', 'undoing', 'returning'].includes(cluster?.status.upgrade?.stage) ||
    api.list('PostgresOperation').some(isRestoring)
  );
}

function noAcknowledgedRowIsLost({ world, user }) {
  const { client, volumes } = world;
  let restoredBy;
  return {
    afterStep() {
      const [primary] = world.primaries();
      // A restore to a time gives up the later rows, once its data serves.
      if (primary && primary.data.restoredBy !== restoredBy) {
        restoredBy = primary.data.restoredBy;
        client.acknowledged = client.acknowledged.filter(({ at }) => !(at > user.restoreTarget));
      }
      // So does a revert, with those since the old version stopped.
      if (user.isReverting && primary?.data.version < user.status.formerImages?.at(-1).version) {
        client.acknowledged = client.acknowledged.filter(({ at }) => at <= primary.data.stoppedAt);
        user.isReverting = false;
      }
      const last = client.acknowledged.at(-1);
      if (!last) return undefined;
      if (primary && !hasRecord(primary.data, last)) return `${primary.name} takes writes without row ${last.row}`;
      const isKept = [...volumes.values()].some(({ data }) => hasRecord(data, last));
      return isKept ? undefined : `no volume holds row ${last.row}`;
    },
  };
}

function neverTwoWriters({ world }) {
  return {
    afterStep() {
      const names = world.primaries().map(({ name }) => name);
      if (names.length > 1) return `${names.join(' and ')} both take writes`;
      const { forkedTimeline } = world.repository;
      return forkedTimeline && `the archive got two histories of timeline ${forkedTimeline}`;
    },
  };
}

function oneMemberAtATime({ world }) {
  const workedAt = new Map();
  const takenDown = new Map();
  const isDown = (instance) => takenDown.has(instance) || !(Date.now() - workedAt.get(instance) <= UNKNOWABLE_MS);
  return {
    afterStep() {
      for (const instance of world.instances()) {
        const member = world.working(instance);
        if (!member || (member === takenDown.get(instance) && (member.mustRestart || isLeaving(world, instance))))
          continue;
        workedAt.set(instance, Date.now());
        takenDown.delete(instance);
      }
    },
    onWrite(write) {
      const instance = disrupted(write, world);
      const member = world.working(instance);
      if (!member || mayStopAll(world)) return undefined;
      const others = world.instances().filter((other) => other !== instance);
      const down = others.find(isDown);
      takenDown.set(instance, member);
      if (down) return `${instance} was taken down while ${down} was down`;
      const isPrimaryStopped = member.isPrimary && others.length > 0 && write.action !== 'restart PostgreSQL';
      return isPrimaryStopped ? `the primary ${instance} was stopped with no switchover` : undefined;
    },
  };
}

const isLeaving = ({ api }, instance) => !!api.get('Pod', `${instance}-0`)?.metadata.deletionTimestamp;

function oldDataStaysUntilItsReplacementIsProven({ world }) {
  /** Volumes on which a member has led, or followed the primary. */
  const proven = new WeakSet();
  let served;
  return {
    afterStep() {
      for (const instance of world.instances()) {
        const member = world.working(instance);
        if (member) proven.add(member.container.volume);
        if (member?.isPrimary) served = member.data;
      }
    },
    onWrite(write) {
      if (!isDeletionOf('PersistentVolumeClaim', write) || isScratch(write.object)) return undefined;
      const { uid, name, labels } = write.object.metadata;
      const [volume, instance] = [world.volumes.get(uid), labels['howdah.dev/volume-of']];
      if (!volume?.data) return undefined;
      const { metadata, spec } = world.cluster;
      if (metadata.deletionTimestamp)
        return spec.deletionPolicy?.volumes === 'Delete' ? undefined : `${name} was deleted with its cluster`;
      if (!world.instances().includes(instance)) return undefined;
      const isReplacedByRestore = volume.data.restoredBy !== served.restoredBy;
      const isReplacement = (claim) =>
        claim.metadata.labels['howdah.dev/volume-of'] === instance &&
        !claim.metadata.deletionTimestamp &&
        proven.has(world.volumes.get(claim.metadata.uid));
      return isReplacedByRestore || world.api.list('PersistentVolumeClaim').some(isReplacement)
        ? undefined
        : `${name} was deleted before ${instance} had worked on another volume`;
    },
  };
}

function deletesHavePreconditions() {
  return {
    onWrite: ({ action, body, text }) =>
      action === 'delete' && !body.preconditions?.uid ? `"${text}" went by name alone` : undefined,
  };
}

function nothingIsWrittenWhileAWatchIsBroken() {
  return {
    onWrite({ text, object }, network) {
      // An Event tells of what was done earlier.
      if (object?.kind === 'Event') return undefined;
      const [plural] = [...network.brokenSince].find(([, since]) => Date.now() - since > COMMAND_MS) ?? [];
      return plural && `"${text}" came while the watch of ${plural} was broken`;
    },
  };
}

function noRestartWithoutAChangeOfIntent({ world, user }) {
  /** A rebuild that loses its primary is undone. Its instance goes back to the old volume, and later moves again. */
  const moves = [];
  return {
    onWrite(write) {
      if (isDeletionOf('PersistentVolumeClaim', write)) {
        const { annotations, labels } = write.object.metadata;
        if (annotations['howdah.dev/rebuilding']) moves.push(...Array(2).fill(labels['howdah.dev/volume-of']));
      }
      const instance = disrupted(write, world);
      if (!world.instances().includes(instance) || mayStopAll(world)) return undefined;
      if (user.mayRestart.delete(instance)) return undefined;
      const { patroni, version } = world.containers.get(`${instance}-0`) ?? {};
      // The latter is left from an upgrade, or from one that was given up.
      if (patroni?.hasStartedWithDefaults || Math.abs(version - user.status.version) > 0) return undefined;
      if (!moves.includes(instance)) return `${instance} was restarted, though nothing asks for it`;
      moves.splice(moves.indexOf(instance), 1);
      return undefined;
    },
  };
}

function secretsStaySecret({ world }) {
  const secrets = new Map();
  let seen = 0;
  const learn = ({ metadata, data = {} }) => {
    for (const [key, encoded] of Object.entries(data)) {
      if (!/password|passphrase|secret|\.key$/i.test(key)) continue;
      // Of a PEM file, one line from the part that is not the same in all.
      const text = atob(encoded).split('\n')[2] ?? atob(encoded);
      for (const form of [text, encoded]) secrets.set(form, `${key} of the Secret ${metadata.name}`);
    }
  };
  return {
    onText(text) {
      for (const { plural, object } of world.api.changes.slice(seen)) if (plural === 'secrets') learn(object);
      seen = world.api.changes.length;
      for (const [secret, name] of secrets) if (text.includes(secret)) return `${name} appears in: ${text}`;
      return undefined;
    },
  };
}

function theMachineNeverCrashes() {
  return { onText: (text) => (/^{"level":[56]0/.test(text) ? `the operator logged ${text}` : undefined) };
}

export const invariants = {
  'no acknowledged row is lost': noAcknowledgedRowIsLost,
  'there are never two writers': neverTwoWriters,
  'one member is down at a time, a replica first': oneMemberAtATime,
  'old data stays until its replacement is proven': oldDataStaysUntilItsReplacementIsProven,
  'a deletion names the UID': deletesHavePreconditions,
  'nothing is written while a watch is broken': nothingIsWrittenWhileAWatchIsBroken,
  'nothing restarts without a change of intent': noRestartWithoutAChangeOfIntent,
  'no secret reaches a command line, the log, status or an Event': secretsStaySecret,
  'the operator logs no error of its own': theMachineNeverCrashes,
};
