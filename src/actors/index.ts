import type { CommandType } from '../api/commands.ts';
import { acceptSettings } from './accept-settings.ts';
import type { Actor } from './actor.ts';
import { configurePatroni } from './configure-patroni.ts';
import { dropLostSlot } from './drop-lost-slot.ts';
import { ensureCertificates } from './ensure-certificates.ts';
import { ensureResource } from './ensure-resource.ts';
import { ensureRoleSecret } from './ensure-role-secret.ts';
import { ensureRole } from './ensure-role.ts';
import { ensureService } from './ensure-service.ts';
import { failover } from './failover.ts';
import { patchMetadata } from './patch-metadata.ts';
import { probe } from './probe.ts';
import { reloadSettings } from './reload-settings.ts';
import { removeResource } from './remove-resource.ts';
import { removeVolume } from './remove-volume.ts';
import { resizePVC } from './resize-pvc.ts';
import { restartInstance } from './restart-instance.ts';
import { restartPostgres } from './restart-postgres.ts';
import { setFinalizer } from './set-finalizer.ts';
import { setGate } from './set-gate.ts';
import { startRebuild } from './start-rebuild.ts';
import { stopInstance } from './stop-instance.ts';
import { switchover } from './switchover.ts';
import { unlabelPrimary } from './unlabel-primary.ts';
import { writeOperation } from './write-operation.ts';
import { writeStatus } from './write-status.ts';

export const actors: { [T in CommandType]: Actor<T> } = {
  AcceptSettings: acceptSettings,
  ConfigurePatroni: configurePatroni,
  DropLostSlot: dropLostSlot,
  EnsureCertificates: ensureCertificates,
  EnsureResource: ensureResource,
  EnsureRole: ensureRole,
  EnsureRoleSecret: ensureRoleSecret,
  EnsureService: ensureService,
  Failover: failover,
  PatchMetadata: patchMetadata,
  Probe: probe,
  ReloadSettings: reloadSettings,
  RemoveResource: removeResource,
  RemoveVolume: removeVolume,
  ResizePVC: resizePVC,
  RestartInstance: restartInstance,
  RestartPostgres: restartPostgres,
  SetFinalizer: setFinalizer,
  SetGate: setGate,
  StartRebuild: startRebuild,
  StopInstance: stopInstance,
  Switchover: switchover,
  UnlabelPrimary: unlabelPrimary,
  WriteOperation: writeOperation,
  WriteStatus: writeStatus,
};
