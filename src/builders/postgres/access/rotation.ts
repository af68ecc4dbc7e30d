import { annotations } from '../../../api/common/names.ts';
import type { Live } from '../../../api/common/objects.ts';
import { publishedText } from '../../../api/common/published-secret.ts';
import { type Role, secondLoginOf } from '../../../api/postgres/role-spec.ts';
import { millisecondsOf, timestamp } from '../../../lib/time.ts';

/** What a role's Secret has. */
export interface Login {
  username: string;
  password: string;
  rotatedAt?: string;
  /** Until then the other of the two logins keeps the password that it had. */
  overlapUntil?: string;
}

export function loginIn(secret: Live<'Secret'> | undefined, { name, overlap }: Role): Login | undefined {
  const password = publishedText(secret, 'password');
  if (!secret || !password) return undefined;
  const { annotations: marks = {}, creationTimestamp } = secret.metadata;
  const isSecond = overlap && publishedText(secret, 'username') === secondLoginOf(name);
  return {
    username: isSecond ? secondLoginOf(name) : name,
    password,
    rotatedAt: marks[annotations.rotatedAt] ?? creationTimestamp,
    overlapUntil: overlap && marks[annotations.overlapUntil],
  };
}

export const rotationTime = ({ rotateEvery }: Role, { rotatedAt = '' }: Login): number =>
  rotateEvery ? Date.parse(rotatedAt) + millisecondsOf(rotateEvery) : Infinity;

export const isRotationDue = (role: Role, login: Login, now: number): boolean => now >= rotationTime(role, login);

export const overlapEnd = ({ overlapUntil = '' }: Login): number => Date.parse(overlapUntil) || 0;

export const isOverlapping = (login: Login, now: number): boolean => now < overlapEnd(login);

/** Of a role with `overlap`, the login that its Secret does not have. */
export const otherLoginOf = ({ name }: Role, { username }: Login): string =>
  username === name ? secondLoginOf(name) : name;

/** With `overlap`, the other login must take that password already. */
export function rotated(role: Role, login: Login, password: string, now: number): Login {
  const renewed = { username: role.name, password, rotatedAt: timestamp(now) };
  return role.overlap
    ? { ...renewed, username: otherLoginOf(role, login), overlapUntil: timestamp(now + millisecondsOf(role.overlap)) }
    : renewed;
}
