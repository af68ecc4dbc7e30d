# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: redisbackups.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: RedisBackup
    plural: redisbackups
    singular: redisbackup
    shortNames:
      - rb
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
        - name: Phase
          type: string
          jsonPath: .status.phase
        - name: ID
          type: string
          jsonPath: .status.backup.id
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
          description: One backup of a RedisFailover. Deleting it leaves what it stored.
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - cluster
              x-kubernetes-validations:
                - rule: self == oldSelf
                  message: "a backup cannot be edited: make another"
              properties:
                cluster:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                  description: The RedisFailover, in the same namespace.
                type:
                  default: full
                  description: A backup always has every key.
                  type: string
                  enum:
                    - full
                repository:
                  description: "One of the group's. Default: the first."
                  type: string
                  maxLength: 22
                  pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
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
                repository:
                  description: Where it is, so that `backupRef` works after the group has gone.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                backup:
                  description: What it stored.
                  type: object
                  required:
                    - id
                    - instance
                    - sizeBytes
                    - storedBytes
                  properties:
                    id:
                      type: string
                      description: What `restore.backup` calls it.
                    instance:
                      type: string
                      description: The server that it was read from.
                    sizeBytes:
                      type: number
                      description: The size of its RDB file.
                    storedBytes:
                      type: number
                      description: What it added to the repository.
              default: {}
