import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';

// Stands before the S3 server, and holds back the start of whatever a client says after the server has spoken.
// That delays each request, and each round of a TLS handshake, as distance would.

const [address = '', port = '', delayFile = ''] = process.argv.slice(2);
/** Connections from here are not led back to this relay. */
const OWN_ADDRESS = '127.0.0.1';

createServer({ noDelay: true }, (client) => {
  const server = connect({ host: address, port: 443, localAddress: OWN_ADDRESS, noDelay: true });
  let isNewRequest = true;
  const send = (chunk: Buffer): void => {
    if (server.write(chunk)) client.resume();
    else client.pause();
  };
  client.on('data', (chunk: Buffer) => {
    if (!isNewRequest) return send(chunk);
    isNewRequest = false;
    client.pause();
    setTimeout(() => send(chunk), Number(readFileSync(delayFile, 'utf8')));
  });
  server.on('drain', () => client.resume()).on('data', () => (isNewRequest = true));
  server.on('error', () => client.destroy()).pipe(client);
  client.on('error', () => undefined).on('close', () => server.destroy());
}).listen(Number(port), address);
