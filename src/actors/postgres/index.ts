import type { Actor } from '../common/actor.ts';
import { ensureResource } from '../common/ensure-resource.ts';
import { ensureService } from '../common/ensure-service.ts';
import { patchMetadata } from '../common/patch-metadata.ts';
import { removeResource } from '../common/remove-resource.ts';
import { requestRun } from '../common/request-run.ts';
import { resizePVC } from '../common/resize-pvc.ts';
import { setFinalizer } from '../common/set-finalizer.ts';
import { stopInstance } from '../common/stop-instance.ts';
import { ensureAccess } from './access/ensure-access.ts';
import { ensureLookup } from './access/ensure-lookup.ts';
import { backup } from './backups/backup.ts';
import { checkStandby } from './backups/check-standby.ts';
import { deleteBackups } from './backups/delete-backups.ts';
import { ensureRemotes } from './backups/ensure-remotes.ts';
import { surveyRepository } from './backups/survey-repository.ts';
import { ensureCertificates } from './certificates/ensure-certificates.ts';
import { ensurePoolerCertificates } from './certificates/ensure-pooler-certificates.ts';
import { fetchCertificate } from './certificates/fetch-certificate.ts';
import type { CommandType } from './commands.ts';
import { claimHost } from './hosts/claim-host.ts';
import { runContainer, startContainer, stopContainer } from './hosts/containers.ts';
import { deleteVolume } from './hosts/delete-volume.ts';
import { changeEtcd, resetEtcd } from './hosts/etcd.ts';
import { vacateHost } from './hosts/vacate-host.ts';
import { writeHostFiles } from './hosts/write-host-files.ts';
import { dropLostSlot } from './members/drop-lost-slot.ts';
import { probe } from './members/probe.ts';
import { removeVolume } from './members/remove-volume.ts';
import { restartInstance } from './members/restart-instance.ts';
import { restartPostgres } from './members/restart-postgres.ts';
import { startRebuild } from './members/start-rebuild.ts';
import { unlabelPrimary } from './members/unlabel-primary.ts';
import { ensureLogTable } from './monitoring/ensure-log-table.ts';
import { ensureMonitoring } from './monitoring/ensure-monitoring.ts';
import { acceptSettings } from './patroni/accept-settings.ts';
import { configurePatroni } from './patroni/configure-patroni.ts';
import { failover } from './patroni/failover.ts';
import { markSyncStateLost } from './patroni/mark-sync-state-lost.ts';
import { recoverRecord } from './patroni/recover-record.ts';
import { recreateRecord } from './patroni/recreate-record.ts';
import { reloadSettings } from './patroni/reload-settings.ts';
import { resetStore } from './patroni/reset-store.ts';
import { setGate } from './patroni/set-gate.ts';
import { switchover } from './patroni/switchover.ts';
import { copyFromHost } from './restoring/copy-from-host.ts';
import { drill } from './restoring/drill.ts';
import { restore } from './restoring/restore.ts';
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
