import { SECOND } from '../../../lib/time.ts';
import { PULLING, runScript, startScript, stopScript } from '../../../runtimes/hosts/scripts.ts';
import { type Actor, done, retry } from '../../common/actor.ts';
import { hostsOf, onHost } from './on-host.ts';

export const runContainer: Actor<'RunContainer'> = async ({ address, container, replaces }, tools) => {
  const said = await onHost(address, runScript(hostsOf(tools).cluster, container, replaces), tools);
  const { message } = hostsOf(tools).watcher(address).survey?.pullProblem ?? {};
  if (!said.includes(PULLING)) return done;
  return message
    ? retry(`the image cannot be pulled: ${message}`, 15 * SECOND)
    : retry('pulling the image', 2 * SECOND);
};

export const startContainer: Actor<'StartContainer'> = async ({ address, id }, tools) => {
  await onHost(address, startScript(id), tools);
  return done;
};

export const stopContainer: Actor<'StopContainer'> = async ({ address, id }, tools) => {
  await onHost(address, stopScript(id), tools);
  return done;
};
