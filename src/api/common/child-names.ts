/** A StatefulSet's name may have 52 characters and a Service's 63, suffixes included. */
export const MAX_CLUSTER_NAME = 40;

/** Cluster names have no dots, so a dotted name collides with no other cluster's, and hardly with an application's. */
export const childNames = {
  /** Each rebuild gives an instance the next generation of volume. */
  volume: (instance: string, generation: number): string => (generation > 1 ? `${instance}.${generation}` : instance),
  pod: (instance: string): string => `${instance}-0`,
  /** The instances' ConfigMap, and the ServiceMonitor. */
  monitoring: (cluster: string): string => `${cluster}.monitoring`,
  /** The ConfigMap with the last valid spec. */
  appliedSpec: (cluster: string): string => `${cluster}.spec`,
  caSecret: (cluster: string): string => `${cluster}.ca`,
  tlsSecret: (cluster: string): string => `${cluster}.tls`,
  givenSecret: (cluster: string): string => `${cluster}.given`,
  /** cert-manager's Certificate, and the Secret that it writes. */
  issued: (cluster: string): string => `${cluster}.issued`,
  budget: (cluster: string, of: string): string => `${cluster}.${of}`,
} as const;

export function generationOf(volume: string): number {
  return Number(/\.(\d+)$/.exec(volume)?.[1] ?? 1);
}
