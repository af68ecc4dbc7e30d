# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisoperations.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: RedisOperation
    plural: redisoperations
    singular: redisoperation
    shortNames:
      - ro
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
          description: Something done once to a RedisFailover. Those of one group run one at a time, in order. Drills take turns with backups.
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
                - rule: has(self.instance) || self.type != 'Rebuild'
                  fieldPath: .instance
                  message: Rebuild needs an instance
                - rule: "!has(self.instance) || !(self.type in ['Restore', 'Drill', 'Cutover'])"
                  fieldPath: .instance
                  message: Restore, Drill and Cutover take no instance
                - rule: "!has(self.restore) || self.type in ['Restore', 'Drill']"
                  fieldPath: .restore
                  message: only Restore and Drill take restore
                - rule: has(self.dataID) || self.type != 'Restore'
                  fieldPath: .dataID
                  message: Restore needs the group's status.dataID
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: The RedisFailover, in the same namespace.
                type:
                  type: string
                  enum:
                    - Switchover
                    - Restart
                    - Rebuild
                    - Restore
                    - Drill
                    - Cutover
                  description: What to do.
                instance:
                  description: The next master, or the server to restart or rebuild. Switchover defaults to the best, and Restart to all.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                dataID:
                  description: Refused unless it is the group's `status.dataID`. Restore needs it.
                  type: string
                  maxLength: 128
                restore:
                  description: "For Restore and Drill. Default: the latest backup of the group's first repository."
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')"
                      message: backupRef takes the place of repository and backup
                  properties:
                    repository:
                      description: "It is only read. For one of the group's own, give only its `name`. Default: the group's first."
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
                        encryptionSecret:
                          description: Has `passphrase`. It cannot be changed for a path that is in use.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    backup:
                      default: latest
                      description: "`latest`, `oldest`, or an ID."
                      type: string
                      maxLength: 64
                      x-kubernetes-validations:
                        - rule: self.matches('^(latest|oldest|[0-9a-f]{8,64})$')
                          message: must be latest, oldest, or a backup's ID such as 4f2a9c1e
                    backupRef:
                      description: A RedisBackup of this namespace, in place of `repository` and `backup`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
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
              default: {}
