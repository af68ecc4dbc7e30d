import { expect } from 'vitest';
import { ADDRESSES, HostedDatabase, member, onHost } from '../../support/hosted.ts';
import { run } from '../../support/kube.ts';
import { ROWS } from '../../support/rows.ts';
import { test } from '../../support/sandbox.ts';
import { putSecret, secretTexts } from '../../support/secrets.ts';

const [INNER, OUTER, SLOT] = [ADDRESSES.d, '10.77.0.34', 13];

/** As a cloud maps a public address to a host, which cannot reach itself by it. Gives what undoes that. */
async function putBehindNAT({ port, ports }) {
  const ours = [port, ...Object.values(ports)].join(',');
  const rules = (verb) => [
    `iptables -t nat ${verb} PREROUTING -d ${OUTER} -j DNAT --to-destination ${INNER}`,
    `iptables -t nat ${verb} POSTROUTING -o eth0 -p tcp -m multiport --dports ${ours} -j SNAT --to-source ${OUTER}`,
    // The kernel answers for an address that it would forward, so the host forwards it to nowhere.
    `ip neighbour ${verb === '-A' ? 'add' : 'del'} proxy ${OUTER} dev eth0`,
  ];
  const nowhere = `ip link add nowhere up type bridge && ip route add ${OUTER} dev nowhere && sysctl -w net.ipv4.ip_forward=1`;
  await onHost('d', [nowhere, ...rules('-A')].join(' && '));
  return () => onHost('d', [...rules('-D'), 'ip link delete nowhere', 'sysctl -w net.ipv4.ip_forward=0'].join('; '));
}

test('case 62: a host whose address is on none of its interfaces votes, follows and leads', async ({
  sandbox,
  namespace,
  onTestFinished,
}) => {
  await sandbox.useHosts();
  const undo = await putBehindNAT(new HostedDatabase(namespace, 'db', SLOT));
  onTestFinished(undo);
  const login = await secretTexts('default', 'hosts');
  const hostKey = await onHost('d', `cat ${process.env.HOWDAH_LOCAL_STATE}/hosts/h4-key.pub`);
  await putSecret(namespace, 'outer', { ...login, knownHosts: `${OUTER} ${hostKey}` });
  const members = [
    member('a'),
    member('c', { role: 'witness' }),
    { name: 'd', address: OUTER, credentialsSecret: 'outer' },
  ];
  const db = await sandbox.createOn('hosts', SLOT, { hosts: { members, virtualIPs: {} } });
  await db.shows({ Ready: 'True', Redundant: 'True', primary: 'db-a' });
  await db.psql('db-a', "CREATE TABLE rows (n serial, name text); INSERT INTO rows (name) VALUES ('before')");

  expect(await db.operate({ type: 'Switchover' })).toBe('Succeeded: db-d is the primary');
  await db.shows({ Ready: 'True', Redundant: 'True' });
  const { uri } = await db.secret();
  expect(await run('psql', [uri, '-XAtqc', 'CREATE TABLE behind AS SELECT inet_server_addr(); TABLE behind'])).toBe(
    INNER,
  );
  expect(await db.psql('db-d', ROWS)).toBe('before');
  await db.delete();
});
