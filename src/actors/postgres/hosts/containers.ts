import { SECOND } from '../../../lib/time.ts';
import type { ContainerSpec } from '../../../observe/postgres/host-report.ts';
import { PULLING, runScript, startScript, stopScript } from '../../../runtimes/hosts/scripts.ts';
import { type Command, done, retry } from '../../common/actor.ts';
import type { Actor } from '../actor.ts';
import { hostsOf, onHost } from './on-host.ts';

export type RunContainer = Command<'RunContainer', { address: string; container: ContainerSpec; replaces?: string }>;

export const RunContainer: Actor<RunContainer> = {
  type: 'RunContainer',
  run: async ({ address, container, replaces }, tools) => {
    const said = await onHost(address, runScript(hostsOf(tools).cluster, container, replaces), tools);
    const { message } = hostsOf(tools).watcher(address).facts?.pullProblem ?? {};
    if (!said.includes(PULLING)) return done;
    return message
      ? retry(`the image cannot be pulled: ${message}`, 15 * SECOND)
      : retry('pulling the image', 2 * SECOND);
  },
};

export type StartContainer = Command<'StartContainer', { address: string; id: string }>;

export const StartContainer: Actor<StartContainer> = {
  type: 'StartContainer',
  run: async ({ address, id }, tools) => {
    await onHost(address, startScript(id), tools);
    return done;
  },
};

export type StopContainer = Command<'StopContainer', { address: string; id: string }>;

export const StopContainer: Actor<StopContainer> = {
  type: 'StopContainer',
  run: async ({ address, id }, tools) => {
    await onHost(address, stopScript(id), tools);
    return done;
  },
};
