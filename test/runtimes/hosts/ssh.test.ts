import { once } from 'node:events';
import ssh2 from 'ssh2';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/runtimes/hosts/ssh.ts';

test('cases 62 and 76: a server that takes a password only as keyboard-interactive lets the right one in', async () => {
  const keys = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
  const server = new ssh2.Server({ hostKeys: [keys.private] }, (client) =>
    client
      .on('error', () => undefined)
      .on('authentication', (attempt) => {
        const refuse = () => attempt.reject(['keyboard-interactive']);
        if (attempt.method !== 'keyboard-interactive') return refuse();
        attempt.prompt([{ prompt: 'Password: ', echo: false }], ([given]) =>
          given === 'right' ? attempt.accept() : refuse(),
        );
      }),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const login = { host: '127.0.0.1', port, username: 'admin', knownHosts: `[127.0.0.1]:${port} ${keys.public}` };
  (await connect({ ...login, password: 'right' }, AbortSignal.timeout(20_000))).end();
  await expect(connect({ ...login, password: 'wrong' }, AbortSignal.timeout(20_000))).rejects.toThrow(
    /^127.0.0.1 refuses the login of admin$/,
  );
});

test('case 76: a private key that cannot be read is not quoted', async () => {
  const { private: whole } = ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 });
  const privateKey = whole.slice(0, 200);
  const login = { host: '127.0.0.1', port: 1, username: 'admin', knownHosts: '', privateKey };
  const { message } = await connect(login, AbortSignal.timeout(20_000)).catch((error) => error);
  expect(message).toMatch(/privateKey for 127.0.0.1 cannot be read/);
  expect(privateKey.split('\n').filter((line) => message.includes(line.slice(0, 12)))).toEqual([]);
});
