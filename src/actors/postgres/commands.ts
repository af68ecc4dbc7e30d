import type { Manifest, Reference } from '../../api/common/objects.ts';
import type { BackupStatus } from '../../api/postgres/backup.ts';
import type { ClusterStatus } from '../../api/postgres/cluster-status.ts';
import type { TaskState } from '../../api/postgres/contract/tasks.ts';
import type { OperationStatus } from '../../api/postgres/operation.ts';
import type { Restore } from '../../api/postgres/restore-spec.ts';
import type { SSHSource } from '../../api/postgres/source-spec.ts';
import type { ContainerSpec, EtcdChange } from '../../observe/postgres/host-report.ts';
import type { Gate, UserSettings } from '../../observe/postgres/observation.ts';
import type { Probe } from '../../observe/postgres/probe.ts';
import type { Origin, TaskAddress } from '../../observe/postgres/task.ts';

export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  /** Notices with the same one make one Event, however often they are posted. */
  occasion?: string;
}

type Changes = Record<string, string | null>;

/** What the primary itself must confirm, just before something is disrupted. */
export interface Proof {
  primary: string;
  /** These stream from it, and have replayed all but the last moments. */
  caughtUp: string[];
  /** These stream from it, but may not be able to replay before they restart. */
  streaming: string[];
  /** It leads a standby cluster, and so is in recovery itself. */
  standby?: boolean;
}

/** What each command takes. None carries a secret, so any may be logged or shown. */
interface Arguments {
  SetFinalizer: { present: boolean };
  EnsureResource: { manifest: Manifest };
  EnsureService: { manifest: Manifest };
  EnsureCertificates: object;
  EnsurePoolerCertificates: object;
  FetchCertificate: { version?: string };
  EnsureMonitoring: { leader: string; version?: string };
  EnsureLogTable: { primary: string };
  EnsureLookup: { primary: string };
  EnsureAccess: { primary?: string; version: string };
  RemoveResource: { target: Reference };
  PatchMetadata: { target: Reference; labels?: Changes; annotations?: Changes };
  AcceptSettings: { settings: UserSettings; trialOn?: string };
  ConfigurePatroni: { config: Record<string, unknown> };
  SetGate: { gate: Gate };
  UnlabelPrimary: { instance: string; target: Reference };
  RestartInstance: { instance: string; target: Reference; proof?: Proof };
  RestartPostgres: { instance: string; proof: Proof; notice: Notice };
  StopInstance: { instance: string; target: Reference };
  RemoveVolume: { instance: string; target: Reference; proof: Proof };
  StartRebuild: { instance: string; manifest: Manifest; missing?: string; proof: Proof };
  ResizePVC: { manifest: Manifest; target: Reference };
  Switchover: { to: string; proof: Proof; slots: string[] };
  Failover: { to: string };
  Probe: { instance: string; readVolume: boolean };
  ReloadSettings: { instance: string };
  DropLostSlot: { primary: string; slot: string };
  EnsureRemotes: object;
  SurveyRepository: { instance: string; repository: string; mayClaim: boolean };
  CheckStandby: { instance: string };
  RequestRun: { manifest: Manifest };
  Backup: TaskAddress & {
    repository: string;
    backupType: string;
    /** Stored with it. */
    record: Record<string, unknown>;
    expire: boolean;
  };
  Restore: TaskAddress & {
    origin: Origin;
    /** For a restore in place, which holds until the members have stopped. */
    inPlace?: { primary?: string; stopped?: { timeline?: number; lsn?: number; wasServing?: boolean } };
  };
  CopyFromHost: { instance: string; source: SSHSource };
  Drill: TaskAddress & { restore: Restore; query?: string; database?: string };
  DeleteBackups: TaskAddress;
  ResetStore: { first: string };
  RecreateRecord: { key: 'leader' | 'sync'; holder?: string };
  MarkSyncStateLost: { target: Reference };
  RecoverRecord: { key: 'leader' | 'sync'; primary?: string; candidates: string[] };
  ClaimHost: { address: string; former?: object; onlyMark: boolean };
  WriteHostFiles: { address: string };
  RunContainer: { address: string; container: ContainerSpec; replaces?: string };
  StartContainer: { address: string; id: string };
  StopContainer: { address: string; id: string };
  DeleteVolume: { address: string; name: string };
  ChangeEtcd: { change: EtcdChange };
  ResetEtcd: { address: string; id?: string; revive?: boolean };
  VacateHost: { address: string; keepVolumes: boolean };
  WriteBackup: { target: Reference; changes: BackupStatus };
  WriteOperation: { target: Reference; changes: OperationStatus };
  WriteStatus: { changes: ClusterStatus };
}

export type CommandType = keyof Arguments;

export type Command<T extends CommandType = CommandType> = {
  [Type in T]: Arguments[Type] & {
    type: Type;
    /** What it acts on. Back-off is kept for each type and subject. */
    subject: string;
    /** Events, posted once it is done. */
    notices?: Notice[];
    /** Where to note that it was done, with what it found. */
    note?: { key: string; of: string };
  };
}[T];

export type Outcome =
  | { result: 'done'; probed?: { instance: string; probe: Probe }; task?: TaskState }
  | { result: 'retry'; reason: string; afterMs: number }
  /** It cannot succeed until something changes. */
  | { result: 'abort'; cause: string; reason: string }
  /** It threw, for a cause that may pass. */
  | { result: 'error'; reason: string };
