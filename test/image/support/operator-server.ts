import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { act } from './actors.ts';
import * as operator from './operator.ts';

// The image has no Node.js, so pytest calls operator.ts through a Unix socket: one line of JSON for each connection.

const functions = { ...operator, act };

createServer((connection) => {
  createInterface(connection).once('line', (line) => {
    const [name, ...parameters] = JSON.parse(line);
    void Promise.resolve()
      .then(async () => ({ value: await functions[name](...parameters) }))
      .catch((error) => ({ error: error.stack }))
      .then((answer) => connection.end(JSON.stringify(answer)));
  });
}).listen(process.argv[2]);
