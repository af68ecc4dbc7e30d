import fc from 'fast-check';
import { expect, test } from 'vitest';
import { redactor, secretsNamedIn } from '../../src/cli/report/redaction.ts';
import { SEED } from '../support/world.ts';

const secretOf = (texts, annotations) => ({
  metadata: { annotations },
  data: Object.fromEntries(Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString('base64')])),
});

test('a password is taken out however it is spelt', () => {
  const passwords = fc
    .string({ unit: fc.constantFrom(...'QZ7\'"\\$&*+(é'), minLength: 4, maxLength: 12 })
    .map((text) => `X${text}X`);
  fc.assert(
    fc.property(passwords, (password) => {
      const spelt = [
        password,
        encodeURIComponent(password),
        JSON.stringify(password).slice(1, -1),
        password.replaceAll("'", "''"),
      ];
      expect(spelt.map((text) => redactor([secretOf({ password })], {})(`said ${text}.`))).toEqual(
        Array(4).fill('said <redacted>.'),
      );
    }),
    SEED,
  );
});

test('so is what a Secret has inside JSON, and what the manifest has in plain text, but no name', () => {
  const remotes = JSON.stringify({
    repositories: [{ name: 'main', options: { 'repo1-s3-key-secret': 'abc/def+ghi', 'repo1-s3-key-type': 'shared' } }],
  });
  const secrets = [
    secretOf({ 'remotes.json': remotes }),
    secretOf({ USER: 'app', password: 'hunter2' }, { 'howdah.dev/keys': '{"username":"USER"}' }),
  ];
  const spec = {
    parameters: { 'app.jwt_secret': 'signing-key' },
    roles: [{ name: 'app', passwordSecret: 'mine', secret: { name: 'login' } }],
    podTemplate: {
      spec: {
        containers: [
          {
            name: 'agent',
            env: [
              { name: 'API_TOKEN', value: 't0ken-t0ken' },
              { name: 'A', valueFrom: { secretKeyRef: { name: 'theirs' } } },
            ],
          },
        ],
      },
    },
  };
  expect(redactor(secrets, spec)('abc/def+ghi hunter2 signing-key t0ken-t0ken main shared app mine login')).toBe(
    `${'<redacted> '.repeat(4)}main shared app mine login`,
  );
  expect(secretsNamedIn(spec)).toEqual(['mine', 'theirs']);
});

test.each([
  ["STATEMENT:  ALTER ROLE a password 'it''s' x", 'STATEMENT:  ALTER ROLE a password <redacted> x'],
  ['ldap ldapbindpasswd="a b" ldapport=1', 'ldap ldapbindpasswd=<redacted> ldapport=1'],
  ['postgresql://app:guess@db/app', 'postgresql://app:<redacted>@db/app'],
  ['is SCRAM-SHA-256$4096:c2FsdA==$a2V5:a2V5.', 'is <redacted>.'],
  ['password authentication failed for user "app"', 'password authentication failed for user "app"'],
])('with no Secret to go by, %s', (text, expected) => {
  expect(redactor([], {})(text)).toBe(expected);
});

test("a container's arguments and variables are searched too", () => {
  const args = ['--password', 'first-one', '--token=second-one', '--api-key=third-one', '--user', 'kept'];
  const env = [{ name: 'DB_PWD', value: 'fourth-one' }];
  expect(redactor([], { args, env })(`${args.join(' ')} fourth-one ?sv=1&sig=fifth-one`)).toBe(
    '--password <redacted> --token=<redacted> --api-key=<redacted> --user kept <redacted> ?sv=1&sig=<redacted>',
  );
});

test('a password in a statement of several lines is taken out of a log of JSON', () => {
  const statement = "CREATE ROLE x LOGIN\nPASSWORD\n\t'hunter2hunter2'";
  expect(redactor([], {})(JSON.stringify({ statement }))).not.toContain('hunter2');
});
