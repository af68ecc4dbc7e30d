import { chmodSync, mkdirSync, rmSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { apply, kubectl } from './kube.ts';
import { borrowSecrets } from './secrets.ts';

/** An encrypted repository in Azurite. */
async function inAzure(namespace) {
  await borrowSecrets(namespace, 'azure', 'backup-key');
  const azure = {
    account: 'howdah',
    container: 'backups',
    endpointSuffix: 'azure.howdah.test:10000',
    path: `${namespace}/main`,
    credentialsSecret: 'azure',
    caSecret: 'azure',
  };
  return { name: 'main', azure, encryptionSecret: 'backup-key' };
}

/** All nodes see one directory of this machine, as they would see a file server's. */
async function onVolume(namespace) {
  const path = `${process.env.HOWDAH_LOCAL_STATE}/shared-volumes/${namespace}`;
  mkdirSync(path, { recursive: true });
  chmodSync(path, 0o777);
  const [shared, size] = [{ accessModes: ['ReadWriteMany'], storageClassName: '' }, { storage: '1Gi' }];
  await apply({
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name: namespace },
    spec: { ...shared, capacity: size, hostPath: { path } },
  });
  await apply({
    apiVersion: 'v1',
    kind: 'PersistentVolumeClaim',
    metadata: { name: 'backups', namespace },
    spec: { ...shared, volumeName: namespace, resources: { requests: size } },
  });
  onTestFinished(async () => {
    await kubectl('delete', 'persistentvolume', namespace, '--wait=false');
    rmSync(path, { recursive: true, force: true, maxRetries: 5 });
  });
  return { name: 'main', volume: { claimName: 'backups', path: 'main' } };
}

export const STORES = { Azure: inAzure, 'a volume': onVolume };
