import { digest } from '../../lib/digest.ts';

export const mountPathOf = (claimName: string): string => `/howdah/repositories/${claimName}`;

/** A claim's name may be longer than a volume's, and have dots. */
const volumeNameOf = (claimName: string): string => `howdah-repository-${digest(claimName)}`;

/** What a pod template needs, to give that container the repositories on these claims. */
export function repositoryVolumes(container: string, claims: string[]): object | undefined {
  if (claims.length === 0) return undefined;
  const volumeMounts = claims.map((claim) => ({ name: volumeNameOf(claim), mountPath: mountPathOf(claim) }));
  const volumes = claims.map((claimName) => ({ name: volumeNameOf(claimName), persistentVolumeClaim: { claimName } }));
  return { spec: { containers: [{ name: container, volumeMounts }], volumes } };
}
