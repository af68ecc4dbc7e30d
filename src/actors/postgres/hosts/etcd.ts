import { ADMITTED_KEY } from '../../../api/postgres/host-names.ts';
import { peerURL } from '../../../builders/postgres/hosts/containers.ts';
import { messageOf } from '../../../lib/message.ts';
import type { EtcdChange } from '../../../observe/postgres/host-report.ts';
import { inEtcd, writeEtcd } from '../../../runtimes/hosts/etcd.ts';
import { forgetEtcdScript, reviveEtcdScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { hostsOf, onHost } from './on-host.ts';

/** etcd refuses these for the first seconds of a member's life. */
const TOO_EARLY = /unhealthy cluster|in sync with leader/;

export type ChangeEtcd = Command<'ChangeEtcd', { change: EtcdChange }>;

export const ChangeEtcd: Actor<ChangeEtcd> = {
  type: 'ChangeEtcd',
  run: async ({ change }, tools) => {
    const [hosts, signal] = [hostsOf(tools), tools.kube.permit()];
    const { cluster } = hosts;
    try {
      await hosts.onEtcd((connection) => {
        if (change.verb === 'admit') return writeEtcd(cluster, connection, [ADMITTED_KEY, change.members], signal);
        const what =
          change.verb === 'add'
            ? [change.address, '--learner', `--peer-urls=${peerURL(cluster, change.address)}`]
            : [change.id];
        return connection.run(inEtcd(cluster, 'etcdctl', 'member', change.verb, ...what), '', signal);
      });
      return done;
    } catch (error) {
      if (TOO_EARLY.test(messageOf(error))) return retry('etcd is not ready for that yet');
      throw error;
    }
  },
};

export type ResetEtcd = Command<'ResetEtcd', { address: string; id?: string; revive?: boolean }>;

export const ResetEtcd: Actor<ResetEtcd> = {
  type: 'ResetEtcd',
  run: async ({ address, id, revive }, tools) => {
    await onHost(address, revive && id ? reviveEtcdScript(id) : forgetEtcdScript(id), tools);
    return done;
  },
};
