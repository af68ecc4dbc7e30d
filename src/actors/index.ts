import type { CommandType } from '../api/commands.ts';
import { acceptSettings } from './accept-settings.ts';
import type { Actor } from './actor.ts';
import { backup } from './backup.ts';
import { checkStandby } from './check-standby.ts';
import { configurePatroni } from './configure-patroni.ts';
import { copyFromHost } from './copy-from-host.ts';
import { deleteBackups } from './delete-backups.ts';
import { drill } from './drill.ts';
import { dropLostSlot } from './drop-lost-slot.ts';
import { ensureAccess } from './ensure-access.ts';
import { ensureCertificates } from './ensure-certificates.ts';
import { ensureLogTable } from './ensure-log-table.ts';
import { ensureLookup } from './ensure-lookup.ts';
import { ensureMonitoring } from './ensure-monitoring.ts';
import { ensurePoolerCertificates } from './ensure-pooler-certificates.ts';
import { ensureRemotes } from './ensure-remotes.ts';
import { ensureResource } from './ensure-resource.ts';
import { ensureService } from './ensure-service.ts';
import { failover } from './failover.ts';
import { fetchCertificate } from './fetch-certificate.ts';
import { claimHost } from './hosts/claim-host.ts';
import { runContainer, startContainer, stopContainer } from './hosts/containers.ts';
import { deleteVolume } from './hosts/delete-volume.ts';
import { changeEtcd, resetEtcd } from './hosts/etcd.ts';
import { vacateHost } from './hosts/vacate-host.ts';
import { writeHostFiles } from './hosts/write-host-files.ts';
import { markSyncStateLost } from './mark-sync-state-lost.ts';
import { patchMetadata } from './patch-metadata.ts';
import { probe } from './probe.ts';
import { recoverRecord } from './recover-record.ts';
import { recreateRecord } from './recreate-record.ts';
import { reloadSettings } from './reload-settings.ts';
import { removeResource } from './remove-resource.ts';
import { removeVolume } from './remove-volume.ts';
import { requestRun } from './request-run.ts';
import { resetStore } from './reset-store.ts';
import { resizePVC } from './resize-pvc.ts';
import { restartInstance } from './restart-instance.ts';
import { restartPostgres } from './restart-postgres.ts';
import { restore } from './restore.ts';
import { setFinalizer } from './set-finalizer.ts';
import { setGate } from './set-gate.ts';
import { startRebuild } from './start-rebuild.ts';
import { stopInstance } from './stop-instance.ts';
import { surveyRepository } from './survey-repository.ts';
import { switchover } from './switchover.ts';
import { unlabelPrimary } from './unlabel-primary.ts';
import { writeRun } from './write-run.ts';
import { writeStatus } from './write-status.ts';

export const actors: { [T in CommandType]: Actor<T> } = {
  AcceptSettings: acceptSettings,
  Backup: backup,
  ChangeEtcd: changeEtcd,
  CheckStandby: checkStandby,
  ClaimHost: claimHost,
  ConfigurePatroni: configurePatroni,
  CopyFromHost: copyFromHost,
  DeleteBackups: deleteBackups,
  DeleteVolume: deleteVolume,
  Drill: drill,
  DropLostSlot: dropLostSlot,
  EnsureAccess: ensureAccess,
  EnsureCertificates: ensureCertificates,
  EnsureLogTable: ensureLogTable,
  EnsureLookup: ensureLookup,
  EnsureMonitoring: ensureMonitoring,
  EnsurePoolerCertificates: ensurePoolerCertificates,
  EnsureRemotes: ensureRemotes,
  EnsureResource: ensureResource,
  EnsureService: ensureService,
  Failover: failover,
  FetchCertificate: fetchCertificate,
  MarkSyncStateLost: markSyncStateLost,
  PatchMetadata: patchMetadata,
  Probe: probe,
  RecoverRecord: recoverRecord,
  RecreateRecord: recreateRecord,
  ReloadSettings: reloadSettings,
  RemoveResource: removeResource,
  RemoveVolume: removeVolume,
  RequestRun: requestRun,
  ResetEtcd: resetEtcd,
  ResetStore: resetStore,
  ResizePVC: resizePVC,
  RestartInstance: restartInstance,
  RestartPostgres: restartPostgres,
  Restore: restore,
  RunContainer: runContainer,
  SetFinalizer: setFinalizer,
  SetGate: setGate,
  StartContainer: startContainer,
  StartRebuild: startRebuild,
  StopContainer: stopContainer,
  StopInstance: stopInstance,
  SurveyRepository: surveyRepository,
  Switchover: switchover,
  UnlabelPrimary: unlabelPrimary,
  VacateHost: vacateHost,
  WriteBackup: writeRun,
  WriteHostFiles: writeHostFiles,
  WriteOperation: writeRun,
  WriteStatus: writeStatus,
};
