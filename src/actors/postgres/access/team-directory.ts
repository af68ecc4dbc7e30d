import { z } from 'zod';
import type { People } from '../../../builders/postgres/access/wanted-access.ts';
import { messageOf } from '../../../lib/message.ts';
import { SECOND } from '../../../lib/time.ts';
import { readSecret } from '../../common/read-secret.ts';
import type { Tools } from '../actor.ts';

const MAX_MEMBERS = 200;
const DEADLINE_MS = 5 * SECOND;

const answer = z.object({ member: z.array(z.string().min(1)) });

async function fromAPI(tools: Tools, url: string, team: string): Promise<string[]> {
  const { tokenSecret } = tools.observation.cluster.settings.teams;
  const token = tokenSecret && (await readSecret(tools, tokenSecret, tools.operatorNamespace)).required('token').trim();
  // The error for a malformed header would quote it.
  if (token && !/^[!-~]+$/.test(token)) throw new Error(`the token in the Secret ${tokenSecret} is not one word`);
  const response = await fetch(`${url.replace(/\/$/, '')}/teams/${team}`, {
    headers: token ? { authorization: `Bearer ${token}` } : {},
    signal: AbortSignal.timeout(DEADLINE_MS),
  });
  const parsed = answer.safeParse(await response.json().catch(() => undefined));
  if (!response.ok) throw new Error(`the directory answers ${response.status}`);
  if (!parsed.success) throw new Error('the answer of the directory has no list "member"');
  return parsed.data.member;
}

async function fromConfigMap({ kube, operatorNamespace }: Tools, name: string, team: string): Promise<string[]> {
  const found = await kube.get({ kind: 'ConfigMap', namespace: operatorNamespace, name });
  if (!found) throw new Error(`there is no ConfigMap ${name} in ${operatorNamespace}`);
  const [, text] = Object.entries(found.data ?? {}).find(([key]) => key === team) ?? [];
  if (text === undefined) throw new Error(`the ConfigMap ${name} has no such key`);
  return text
    .split(/[\r\n,]/)
    .map((login) => login.trim())
    .filter(Boolean);
}

async function membersOf(tools: Tools, team: string): Promise<string[]> {
  const { url, configMap } = tools.observation.cluster.settings.teams;
  if (!url && !configMap) throw new Error("the operator's settings name no directory");
  const members = await (url ? fromAPI(tools, url, team) : fromConfigMap(tools, configMap ?? '', team));
  if (members.length > MAX_MEMBERS) throw new Error(`it has more than ${MAX_MEMBERS} members`);
  return members;
}

/** A team that cannot be read is unknown, never empty. */
export async function readPeople(tools: Tools): Promise<People> {
  const { spec, settings } = tools.observation.cluster;
  const problems: string[] = [];
  const read = (team: string): Promise<string[]> =>
    membersOf(tools, team).catch((error: unknown) => {
      problems.push(`The team ${team} cannot be read, so nobody is removed: ${messageOf(error)}`);
      return [];
    });
  const [members, ...superusers] = await Promise.all([
    spec.team ? read(spec.team) : Promise.resolve([]),
    ...settings.teams.superuserTeams.map(read),
  ]);
  return { members, superusers: superusers.flat(), problem: problems.sort()[0] };
}
