import type { CommandType } from '../api/commands.ts';
import { acceptSettings } from './accept-settings.ts';
import type { Actor } from './actor.ts';
import { configurePatroni } from './configure-patroni.ts';
import { ensureCertificates } from './ensure-certificates.ts';
import { ensureResource } from './ensure-resource.ts';
import { ensureRole } from './ensure-role.ts';
import { ensureRoleSecret } from './ensure-role-secret.ts';
import { ensureService } from './ensure-service.ts';
import { patchMetadata } from './patch-metadata.ts';
import { removeResource } from './remove-resource.ts';
import { restartInstance } from './restart-instance.ts';
import { setFinalizer } from './set-finalizer.ts';
import { setGate } from './set-gate.ts';
import { unlabelPrimary } from './unlabel-primary.ts';
import { writeStatus } from './write-status.ts';

export const actors: { [T in CommandType]: Actor<T> } = {
  AcceptSettings: acceptSettings,
  ConfigurePatroni: configurePatroni,
  EnsureCertificates: ensureCertificates,
  EnsureResource: ensureResource,
  EnsureRole: ensureRole,
  EnsureRoleSecret: ensureRoleSecret,
  EnsureService: ensureService,
  PatchMetadata: patchMetadata,
  RemoveResource: removeResource,
  RestartInstance: restartInstance,
  SetFinalizer: setFinalizer,
  SetGate: setGate,
  UnlabelPrimary: unlabelPrimary,
  WriteStatus: writeStatus,
};
