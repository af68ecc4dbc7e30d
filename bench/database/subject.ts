import type { ClientConfig } from 'pg';
import type { Live } from '../../src/api/common/objects.ts';

/** A three-instance database that is measured, alone in its namespace. */
export interface Subject {
  namespace: string;
  /** Select its instances' pods, and the primary's. */
  selectors: { members: string; primary: string };
  manifests: () => Promise<string>;
  /** Resolves once a fault would find it with both standbys streaming and a synchronous one named. */
  settled(): Promise<unknown>;
  login(): Promise<ClientConfig>;
  switchOver(primary: Live<'Pod'>): Promise<unknown>;
  /** Adds a transaction pooler, and gives the login through it. */
  pooledLogin?(): Promise<ClientConfig>;
}
