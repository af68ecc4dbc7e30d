// The local cluster's storage provisioner. Its argument is the directory for the volumes.
import { CoreV1Api, KubeConfig, StorageV1Api, type V1PersistentVolumeClaim } from '@kubernetes/client-node';
import { type Context, keyOf, PROVISIONER } from './context.ts';
import { Disks } from './disks.ts';
import { expand } from './expand.ts';
import { provision } from './provision.ts';
import { reclaim } from './reclaim.ts';
import { isStaleRead, reconcile, watch } from './watch.ts';

const [directory, kubeconfig] = process.argv.slice(2);
if (!directory || !kubeconfig) throw new Error('usage: provisioner DIRECTORY KUBECONFIG');

const config = new KubeConfig();
config.loadFromFile(kubeconfig);
const core = config.makeApiClient(CoreV1Api);
const storage = config.makeApiClient(StorageV1Api);

const classes = watch(config, '/apis/storage.k8s.io/v1/storageclasses', () => storage.listStorageClass());
const volumes = watch(config, '/api/v1/persistentvolumes', () => core.listPersistentVolume());
const claims = watch(config, '/api/v1/persistentvolumeclaims', () => core.listPersistentVolumeClaimForAllNamespaces());
const context: Context = { core, disks: new Disks(directory), classes, volumes };

reconcile(volumes, (volume) => reclaim(context, volume));
reconcile(claims, async (claim) => {
  if (claim.metadata?.deletionTimestamp) return;
  if (!claim.spec?.volumeName) await provision(context, claim).catch(warn(claim, 'ProvisioningFailed'));
  else if (claim.status?.phase === 'Bound') await expand(context, claim).catch(warn(claim, 'VolumeResizeFailed'));
});

/** The Event's name is fixed, so a failure that repeats is recorded once. */
function warn(claim: V1PersistentVolumeClaim, reason: string): (error: unknown) => Promise<void> {
  const { name, namespace } = keyOf(claim);
  const uid = claim.metadata?.uid ?? '';
  return async (error) => {
    if (isStaleRead(error)) return;
    await core.createNamespacedEvent({
      namespace,
      body: {
        metadata: { name: `${uid}.${reason.toLowerCase()}` },
        involvedObject: { apiVersion: 'v1', kind: 'PersistentVolumeClaim', name, namespace, uid },
        type: 'Warning',
        reason,
        message: error instanceof Error ? error.message : String(error),
        source: { component: PROVISIONER },
        firstTimestamp: new Date(),
        lastTimestamp: new Date(),
      },
    });
    console.error(`${namespace}/${name}: ${reason}: ${String(error)}`);
  };
}
