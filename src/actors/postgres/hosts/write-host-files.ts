import { fileChanges, hostFiles } from '../../../builders/postgres/hosts/files.ts';
import { filesScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { hostsOf, onHost } from './on-host.ts';

export type WriteHostFiles = Command<'WriteHostFiles', { address: string }>;

/** The files hold secrets, so they are built here and are no part of the command. */
export const WriteHostFiles: Actor<WriteHostFiles> = {
  type: 'WriteHostFiles',
  run: async ({ address }, tools) => {
    const hosts = hostsOf(tools);
    const [host, { facts }] = [
      hosts.cluster.status.hosts?.find((each) => each.address === address),
      hosts.watcher(address),
    ];
    if (!host || !facts) return retry(`${address} is not known`);
    const { written, removed } = fileChanges(hostFiles(hosts.cluster, tools.observation, host), facts);
    await onHost(address, filesScript(written, removed), tools);
    return done;
  },
};
