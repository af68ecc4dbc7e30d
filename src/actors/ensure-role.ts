import { names } from '../api/names.ts';
import { referenceTo, secretText } from '../api/objects.ts';
import { childOf } from '../api/observation.ts';
import { scramVerifier } from '../postgres/scram.ts';
import { identifier, literal, runSQL } from '../postgres/sql.ts';
import { type Actor, done, retry } from './actor.ts';

/** Makes the role and its database if they are missing, and gives the role its Secret's password. */
export const ensureRole: Actor<'EnsureRole'> = async ({ role, primary, secretVersion }, { observation, kube, run }) => {
  const secret = childOf(observation, 'Secret', names.roleSecret(observation.cluster.name, role));
  const password = secretText(secret, 'password');
  if (!secret || !password) return retry(`the Secret of role ${role} has no password yet`);
  const [name, text] = [identifier(role), literal(role)];
  await runSQL(
    run,
    primary,
    `SELECT ${literal(`CREATE ROLE ${name}`)} WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = ${text}) \\gexec
     ALTER ROLE ${name} LOGIN PASSWORD ${literal(scramVerifier(password))};
     SELECT ${literal(`CREATE DATABASE ${name} OWNER ${name}`)}
       WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = ${text}) \\gexec`,
  );
  const applied = { name: role, secret: secret.metadata.name, secretVersion };
  await kube.patchStatus(referenceTo(observation.resource), { roles: [applied] });
  return done;
};
