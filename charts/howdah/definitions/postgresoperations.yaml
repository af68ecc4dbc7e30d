# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresoperations.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: PostgresOperation
    plural: postgresoperations
    singular: postgresoperation
    shortNames:
      - pgo
    categories:
      - howdah
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .spec.cluster
        - name: Type
          type: string
          jsonPath: .spec.type
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          jsonPath: .status.message
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Something done once to a cluster. Those of one cluster run one at a time, in order. Drills have a queue of their own.
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - cluster
                - type
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "an operation cannot be edited: make another"
                - rule: has(self.instance) || !(self.type in ['Rebuild', 'Failover'])
                  fieldPath: .instance
                  message: Rebuild and Failover need an instance
                - rule: "!(self.type in ['Failover', 'Restore', 'RevertUpgrade']) || has(self.dataID)"
                  fieldPath: .dataID
                  message: Failover, Restore and RevertUpgrade need the cluster's status.dataID
                - rule: self.type != 'Failover' || (has(self.acceptDataLoss) && self.acceptDataLoss)
                  fieldPath: .acceptDataLoss
                  message: "Failover can lose acknowledged commits, so it needs acceptDataLoss: true"
                - rule: self.type != 'RevertUpgrade' || (has(self.acceptDataLoss) && self.acceptDataLoss && !has(self.instance))
                  fieldPath: .acceptDataLoss
                  message: "RevertUpgrade loses every commit since the upgrade, so it needs acceptDataLoss: true, and it takes no instance"
                - rule: "has(self.version) ? self.type == 'Drill' && !has(self.restore) : !has(self.image)"
                  message: only a Drill with no restore takes a version, and only a version takes an image
                - rule: self.type in ['Failover', 'RevertUpgrade'] || !has(self.acceptDataLoss)
                  fieldPath: .acceptDataLoss
                  message: only Failover and RevertUpgrade take acceptDataLoss
                - rule: "self.type in ['Restore', 'Drill'] ? !has(self.instance) : !has(self.restore)"
                  message: only Restore and Drill take restore, and they take no instance
                - rule: "has(self.query) ? self.type == 'Drill' : !has(self.database)"
                  message: only Drill takes a query, and only a query takes a database
                - rule: self.type != 'RestartImport' || has(self.dataID)
                  fieldPath: .dataID
                  message: RestartImport needs the cluster's status.dataID
                - rule: "!(self.type in ['Verify', 'Cutover', 'RestartImport']) || !has(self.instance)"
                  fieldPath: .instance
                  message: Verify, Cutover and RestartImport take no instance
                - rule: (self.type == 'Cutover' || !(has(self.deadline) || has(self.reverse))) && (self.type == 'Verify' || !has(self.recopy))
                  message: only Cutover takes deadline and reverse, and only Verify takes recopy
                - rule: "!has(self.reverseHost) || (has(self.reverse) && self.reverse)"
                  fieldPath: .reverseHost
                  message: "reverseHost needs reverse: true"
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: The cluster, in the same namespace.
                type:
                  type: string
                  enum:
                    - Switchover
                    - Restart
                    - Rebuild
                    - Failover
                    - Restore
                    - Drill
                    - RevertUpgrade
                    - Verify
                    - Cutover
                    - RestartImport
                  description: What to do.
                instance:
                  description: The next primary, or the instance to restart or rebuild. Switchover defaults to the best, and Restart to all.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                dataID:
                  description: Refused unless it is the cluster's `status.dataID`. Failover, Restore, RevertUpgrade and RestartImport need it.
                  type: string
                  maxLength: 128
                acceptDataLoss:
                  description: Failover and RevertUpgrade need it to be true.
                  type: boolean
                restore:
                  description: "For Restore and Drill. Default: all of the cluster's first repository."
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')"
                      message: backupRef takes the place of repository and backup
                  properties:
                    repository:
                      description: "Or only the `name` of the cluster's own. Default: its first."
                      type: object
                      x-kubernetes-validations:
                        - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) <= 1"
                          message: give one of s3, azure, gcs and volume
                        - rule: "(has(self.name) ? 1 : 0) + (has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) >= 1"
                          message: give s3, azure, gcs or volume, or the name of one of the cluster's own
                      properties:
                        name:
                          type: string
                          maxLength: 22
                          pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          description: What backups and schedules call it.
                        s3:
                          description: In Amazon S3, or a server like it.
                          type: object
                          required:
                            - endpoint
                            - bucket
                          x-kubernetes-validations:
                            - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                              message: give either credentialsSecret or auth
                          properties:
                            endpoint:
                              type: string
                              maxLength: 270
                              x-kubernetes-validations:
                                - rule: self.matches('^https://[A-Za-z0-9][-A-Za-z0-9.]*(:[0-9]{1,5})?/?$')
                                  message: must be https://NAME or https://NAME:PORT, since pgBackRest only speaks TLS
                              description: As in `https://s3.eu-west-1.amazonaws.com`. Its certificate must name it.
                            bucket:
                              type: string
                              maxLength: 255
                              x-kubernetes-validations:
                                - rule: self.matches('^[A-Za-z0-9][-A-Za-z0-9_.]*$')
                                  message: must be a bucket's name
                              description: It must exist.
                            path:
                              description: "The folder in the bucket, which one cluster alone writes to. Default: the cluster's `NAMESPACE/NAME`."
                              type: string
                              maxLength: 200
                              x-kubernetes-validations:
                                - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                  message: must be a path such as team/shop, of letters, digits and - _ . = + @
                            region:
                              default: us-east-1
                              description: The bucket's region.
                              type: string
                              maxLength: 64
                              x-kubernetes-validations:
                                - rule: self.matches('^[-A-Za-z0-9_]+$')
                                  message: must be a region such as us-east-1
                            uriStyle:
                              description: "Where requests name the bucket. Default: `host` for Amazon, and `path` for others."
                              type: string
                              enum:
                                - path
                                - host
                            credentialsSecret:
                              description: Has `AWS_ACCESS_KEY_ID`, `AWS_SECRET_ACCESS_KEY`, and perhaps `AWS_SESSION_TOKEN`.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            auth:
                              description: In place of `credentialsSecret`.
                              type: string
                              enum:
                                - webIdentity
                                - instanceProfile
                            caSecret:
                              description: Has `ca.crt`, for a server whose CA is not a public one.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        azure:
                          description: In Azure Blob Storage.
                          type: object
                          required:
                            - account
                            - container
                            - credentialsSecret
                          properties:
                            account:
                              type: string
                              pattern: ^[a-z0-9]{3,24}$
                              description: The storage account.
                            container:
                              type: string
                              pattern: ^[a-z0-9][-a-z0-9]{1,61}[a-z0-9]$
                              description: It must exist.
                            path:
                              description: As for `s3`.
                              type: string
                              maxLength: 200
                              x-kubernetes-validations:
                                - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                  message: must be a path such as team/shop, of letters, digits and - _ . = + @
                            endpointSuffix:
                              default: core.windows.net
                              description: The server is `ACCOUNT.blob.` and this, which may end in a port.
                              type: string
                              maxLength: 200
                              pattern: ^[a-z0-9][-a-z0-9.]*(:[0-9]{1,5})?$
                            credentialsSecret:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              description: Has `AZURE_STORAGE_KEY` or `AZURE_STORAGE_SAS_TOKEN`.
                            caSecret:
                              description: Has `ca.crt`, for a server whose CA is not a public one.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        gcs:
                          description: In Google Cloud Storage.
                          type: object
                          required:
                            - bucket
                          x-kubernetes-validations:
                            - rule: "(has(self.credentialsSecret) ? 1 : 0) + (has(self.auth) ? 1 : 0) == 1"
                              message: give either credentialsSecret or auth
                          properties:
                            bucket:
                              type: string
                              maxLength: 222
                              pattern: ^[a-z0-9][-a-z0-9_.]*$
                              description: It must exist.
                            path:
                              description: As for `s3`.
                              type: string
                              maxLength: 200
                              x-kubernetes-validations:
                                - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                  message: must be a path such as team/shop, of letters, digits and - _ . = + @
                            credentialsSecret:
                              description: Has `key.json`, a service account's key.
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                            auth:
                              description: In place of `credentialsSecret`.
                              type: string
                              enum:
                                - workloadIdentity
                        volume:
                          description: On a volume. Not for a cluster on hosts.
                          type: object
                          required:
                            - claimName
                          properties:
                            claimName:
                              type: string
                              maxLength: 253
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                              description: Your own claim, which every instance must be able to mount at once.
                            path:
                              description: As for `s3`.
                              type: string
                              maxLength: 200
                              x-kubernetes-validations:
                                - rule: self.matches('^/?([A-Za-z0-9_][-A-Za-z0-9_.=+@]*/)*[A-Za-z0-9_][-A-Za-z0-9_.=+@]*/?$')
                                  message: must be a path such as team/shop, of letters, digits and - _ . = + @
                        whenBehind:
                          description: "`skip`, the default, gives up WAL that waits before the disk is full. `keep` lets the disk fill."
                          type: string
                          enum:
                            - skip
                            - keep
                        compression:
                          default: zst
                          description: For what is written from now on.
                          type: string
                          enum:
                            - zst
                            - lz4
                            - gz
                            - none
                        encryptionSecret:
                          description: Has `passphrase`. It cannot be changed for a path that is in use.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        retention:
                          description: "What is kept. Default: everything."
                          type: object
                          x-kubernetes-validations:
                            - rule: "(has(self.full) ? 1 : 0) + (has(self.days) ? 1 : 0) == 1"
                              message: give either full or days
                          properties:
                            full:
                              description: How many full backups, with all that depends on them.
                              type: integer
                              minimum: 1
                              maximum: 9999
                            days:
                              description: Enough to go back to any moment of this many days.
                              type: integer
                              minimum: 1
                              maximum: 9999
                    backup:
                      default: latest
                      description: "`latest` (the newest before the target), `oldest`, or an ID."
                      type: string
                      maxLength: 33
                      x-kubernetes-validations:
                        - rule: self.matches('^(latest|oldest|[0-9]{8}-[0-9]{6}(L|F(_[0-9]{8}-[0-9]{6}[DI])?))$')
                          message: must be latest, oldest, or a backup's ID such as 20300131-010000F
                    backupRef:
                      description: A PostgresBackup of this namespace, in place of `repository` and `backup`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    target:
                      description: "Where to stop. Default: the end of the archive."
                      type: object
                      x-kubernetes-validations:
                        - rule: "(has(self.time) ? 1 : 0) + (has(self.lsn) ? 1 : 0) + (has(self.xid) ? 1 : 0) + (has(self.name) ? 1 : 0) + (has(self.endOfBackup) && self.endOfBackup ? 1 : 0) <= 1"
                          message: give one of time, lsn, xid, name and endOfBackup
                        - rule: "!has(self.exclusive) || !self.exclusive || has(self.time) || has(self.lsn) || has(self.xid)"
                          fieldPath: .exclusive
                          message: exclusive needs a time, lsn or xid
                      properties:
                        time:
                          description: Every commit up to this time, which needs a zone.
                          type: string
                          maxLength: 48
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])[Tt ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9]([.][0-9]+)?)?([Zz]| ?UTC| ?[+-][01][0-9](:?[0-5][0-9])?)$')
                              message: "must be a time with a zone, such as 2030-01-31T18:00:00Z or 2030-01-31 19:00:00.5+01: without one it could mean any"
                        lsn:
                          description: Up to this position in the WAL.
                          type: string
                          maxLength: 17
                          x-kubernetes-validations:
                            - rule: self.matches('^[0-9A-Fa-f]{1,8}/[0-9A-Fa-f]{1,8}$')
                              message: must be an LSN such as 16/B374D848
                        xid:
                          description: Up to the commit of this transaction.
                          x-kubernetes-int-or-string: true
                          maxLength: 20
                          maximum: 9007199254740991
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^[1-9][0-9]*$')"
                              message: must be a transaction ID
                        name:
                          description: Up to this `pg_create_restore_point`.
                          type: string
                          minLength: 1
                          maxLength: 63
                          pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                        endOfBackup:
                          description: No further than the backup itself.
                          type: boolean
                        exclusive:
                          description: Stops just before the time, LSN or transaction, and not just after.
                          type: boolean
                        timeline:
                          description: "`latest` (the default), `current` (the backup's own), or a number."
                          x-kubernetes-int-or-string: true
                          maxLength: 20
                          maximum: 9007199254740991
                          x-kubernetes-validations:
                            - rule: "type(self) == int ? self > 0 : self.matches('^(latest|current|[1-9][0-9]*)$')"
                              message: must be latest, current or a number
                    ifEmpty:
                      description: An operation never starts a database empty.
                      type: string
                      enum:
                        - fail
                version:
                  description: A Drill then rehearses an upgrade to this version, on a copy of the primary.
                  type: integer
                  minimum: 15
                  maximum: 18
                image:
                  description: "For that version. Default: the operator's."
                  type: string
                  maxLength: 512
                  pattern: ^\S+$
                query:
                  description: A Drill fails if this does, or if it answers `false` or null.
                  type: string
                  minLength: 1
                  maxLength: 8192
                database:
                  description: "Where the query runs. Default: the cluster's own."
                  type: string
                  minLength: 1
                  maxLength: 63
                  pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                recopy:
                  description: A Verify then has the tables that differ copied again.
                  type: boolean
                deadline:
                  description: "For how long a Cutover may stop writes. Default: 1m."
                  type: string
                  maxLength: 24
                  pattern: ^([0-9]{1,6}[smhd]){1,4}$
                reverse:
                  description: After a Cutover, changes flow back to the source.
                  type: boolean
                reverseHost:
                  description: "By which the source reaches the primary, on the cluster's `port`. Default: as applications do."
                  type: string
                  maxLength: 253
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9_:][-A-Za-z0-9_.:]*$')
                      message: must be a host name or an address
            status:
              type: object
              properties:
                phase:
                  description: How far it has come.
                  type: string
                  enum:
                    - Pending
                    - Running
                    - Succeeded
                    - Failed
                message:
                  description: What it waits for, what it did, or why it failed.
                  type: string
                startedAt:
                  description: When it began to run.
                  type: string
                finishedAt:
                  description: When it ended.
                  type: string
                sequence:
                  description: Orders those that were made in the same second.
                  type: string
                clusterUID:
                  description: The cluster that it began on.
                  type: string
                queuedBehind:
                  description: The UID of the operation that it last waited for.
                  type: string
                from:
                  description: The primary when it began.
                  type: string
                to:
                  description: The primary that it is to end with.
                  type: string
                replaces:
                  description: The UIDs of the pods to restart, or of the volume to rebuild.
                  type: array
                  items:
                    type: string
                durationSeconds:
                  description: How long a drill took.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                writesStopSeconds:
                  description: For how long the upgrade that a drill rehearsed would stop writes.
                  type: number
                otherVersion:
                  description: That of a drill's backup, if it is not the cluster's.
                  type: object
                  required:
                    - version
                    - image
                  properties:
                    version:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: PostgreSQL's major version.
                    image:
                      type: string
                      description: An image that has it.
              default: {}
