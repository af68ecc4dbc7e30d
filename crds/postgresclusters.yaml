# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresclusters.howdah.dev
spec:
  group: howdah.dev
  scope: Namespaced
  names:
    kind: PostgresCluster
    plural: postgresclusters
    singular: postgrescluster
    shortNames:
      - pgc
    categories:
      - howdah
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: State
          type: string
          jsonPath: .status.state
        - name: Ready
          type: string
          jsonPath: .status.readyInstances
        - name: Primary
          type: string
          jsonPath: .status.primary
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Step
          jsonPath: .status.step
          type: string
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: A replicated PostgreSQL database. Its name starts with a letter, has no dots, and has at most 40 characters.
          required:
            - spec
          properties:
            spec:
              type: object
              required:
                - storage
              x-kubernetes-validations:
                - rule: self.replication.mode != 'strict' || self.instances > 1
                  fieldPath: .replication.mode
                  message: "strict needs 2 instances or more: with one, every commit would block"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.cluster_name)"
                  fieldPath: .parameters
                  message: "Howdah owns cluster_name: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.config_file)"
                  fieldPath: .parameters
                  message: "Howdah owns config_file: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.data_directory)"
                  fieldPath: .parameters
                  message: "Howdah owns data_directory: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.external_pid_file)"
                  fieldPath: .parameters
                  message: "Howdah owns external_pid_file: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.hba_file)"
                  fieldPath: .parameters
                  message: "Howdah owns hba_file: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.ident_file)"
                  fieldPath: .parameters
                  message: "Howdah owns ident_file: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.include)"
                  fieldPath: .parameters
                  message: "Howdah owns include: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.include_dir)"
                  fieldPath: .parameters
                  message: "Howdah owns include_dir: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.include_if_exists)"
                  fieldPath: .parameters
                  message: "Howdah owns include_if_exists: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.listen_addresses)"
                  fieldPath: .parameters
                  message: "Howdah owns listen_addresses: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.unix_socket_directories)"
                  fieldPath: .parameters
                  message: "Howdah owns unix_socket_directories: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.unix_socket_group)"
                  fieldPath: .parameters
                  message: "Howdah owns unix_socket_group: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.unix_socket_permissions)"
                  fieldPath: .parameters
                  message: "Howdah owns unix_socket_permissions: it lays out the container"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.port)"
                  fieldPath: .parameters
                  message: "Howdah owns port: use spec.port"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.synchronous_standby_names)"
                  fieldPath: .parameters
                  message: "Howdah owns synchronous_standby_names: use spec.replication"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.synchronized_standby_slots)"
                  fieldPath: .parameters
                  message: "Howdah owns synchronized_standby_slots: use spec.replication"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.sync_replication_slots)"
                  fieldPath: .parameters
                  message: "Howdah owns sync_replication_slots: use spec.replication"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.ssl)"
                  fieldPath: .parameters
                  message: "Howdah owns ssl: it manages TLS and passwords"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.ssl_ca_file)"
                  fieldPath: .parameters
                  message: "Howdah owns ssl_ca_file: it manages TLS and passwords"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.ssl_cert_file)"
                  fieldPath: .parameters
                  message: "Howdah owns ssl_cert_file: it manages TLS and passwords"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.ssl_key_file)"
                  fieldPath: .parameters
                  message: "Howdah owns ssl_key_file: it manages TLS and passwords"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.password_encryption)"
                  fieldPath: .parameters
                  message: "Howdah owns password_encryption: it manages TLS and passwords"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.fsync)"
                  fieldPath: .parameters
                  message: "Howdah owns fsync: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.full_page_writes)"
                  fieldPath: .parameters
                  message: "Howdah owns full_page_writes: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.hot_standby)"
                  fieldPath: .parameters
                  message: "Howdah owns hot_standby: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.primary_conninfo)"
                  fieldPath: .parameters
                  message: "Howdah owns primary_conninfo: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.primary_slot_name)"
                  fieldPath: .parameters
                  message: "Howdah owns primary_slot_name: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.wal_level)"
                  fieldPath: .parameters
                  message: "Howdah owns wal_level: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.wal_log_hints)"
                  fieldPath: .parameters
                  message: "Howdah owns wal_log_hints: failover depends on it"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.archive_cleanup_command)"
                  fieldPath: .parameters
                  message: "Howdah owns archive_cleanup_command: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.archive_command)"
                  fieldPath: .parameters
                  message: "Howdah owns archive_command: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.archive_library)"
                  fieldPath: .parameters
                  message: "Howdah owns archive_library: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.archive_mode)"
                  fieldPath: .parameters
                  message: "Howdah owns archive_mode: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_end_command)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_end_command: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_min_apply_delay)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_min_apply_delay: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_action)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_action: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_inclusive)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_inclusive: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_lsn)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_lsn: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_name)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_name: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_time)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_time: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_timeline)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_timeline: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.recovery_target_xid)"
                  fieldPath: .parameters
                  message: "Howdah owns recovery_target_xid: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.restore_command)"
                  fieldPath: .parameters
                  message: "Howdah owns restore_command: it manages archiving and recovery"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_destination)"
                  fieldPath: .parameters
                  message: "Howdah owns log_destination: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_directory)"
                  fieldPath: .parameters
                  message: "Howdah owns log_directory: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_file_mode)"
                  fieldPath: .parameters
                  message: "Howdah owns log_file_mode: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_filename)"
                  fieldPath: .parameters
                  message: "Howdah owns log_filename: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_rotation_age)"
                  fieldPath: .parameters
                  message: "Howdah owns log_rotation_age: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_rotation_size)"
                  fieldPath: .parameters
                  message: "Howdah owns log_rotation_size: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_truncate_on_rotation)"
                  fieldPath: .parameters
                  message: "Howdah owns log_truncate_on_rotation: the log goes to standard output"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.logging_collector)"
                  fieldPath: .parameters
                  message: "Howdah owns logging_collector: the log goes to standard output"
              properties:
                version:
                  default: 17
                  description: PostgreSQL's major version, which the image must have. It cannot be changed.
                  type: integer
                  minimum: 16
                  maximum: 18
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: "version cannot be changed: Howdah has no major upgrades yet"
                image:
                  description: "An image built from `images/postgres`. Default: the operator's, pinned in `status.image`."
                  type: string
                  maxLength: 512
                  pattern: ^\S+$
                initdb:
                  description: How the data is first made. It cannot be changed. Checksums are always on.
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: initdb is fixed once the cluster is made
                  properties:
                    encoding:
                      default: UTF8
                      description: The encoding of new databases.
                      type: string
                      maxLength: 32
                      pattern: ^[A-Za-z0-9_-]+$
                    locale:
                      default: C.UTF-8
                      description: A locale that the image has. The default image has `C`, `C.UTF-8` and `en_US.UTF-8`.
                      type: string
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_.@-]+$
                port:
                  default: 5432
                  description: The Services' port.
                  type: integer
                  minimum: 1
                  maximum: 65535
                instances:
                  default: 2
                  description: How many instances may become primary.
                  type: integer
                  minimum: 1
                  maximum: 16
                storage:
                  type: object
                  required:
                    - size
                  description: Each instance's volume.
                  properties:
                    size:
                      description: The size of each volume, 256Mi or more. It holds the data and the WAL.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                    className:
                      description: "The storage class. Default: Kubernetes's default class."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                resources:
                  description: "The `postgres` container's resources, from which memory settings default. Default: requests of 100m and 512Mi."
                  type: object
                  properties:
                    requests:
                      description: As in a container.
                      type: object
                      maxProperties: 16
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        maxItems: 0
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                    limits:
                      description: As in a container.
                      type: object
                      maxProperties: 16
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        maxItems: 0
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                podTemplate:
                  description: A pod template, merged by name over the generated one. The database container is `postgres`.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                inheritedMetadata:
                  description: Put on every child object. The cluster's own labels and annotations are never copied.
                  default: {}
                  type: object
                  properties:
                    labels:
                      default: {}
                      description: Labels.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                    annotations:
                      default: {}
                      description: Annotations.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 16384
                serviceAccount:
                  description: The pods' ServiceAccount, which is named after the cluster.
                  default: {}
                  type: object
                  properties:
                    annotations:
                      default: {}
                      description: Annotations, for a cloud identity for example.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 16384
                antiAffinity:
                  description: How instances are spread.
                  default: {}
                  type: object
                  properties:
                    policy:
                      default: preferred
                      description: Whether instances should, or must, be in different domains.
                      type: string
                      enum:
                        - preferred
                        - required
                        - none
                    topologyKey:
                      default: kubernetes.io/hostname
                      description: The node label that tells domains apart.
                      type: string
                      minLength: 1
                      maxLength: 317
                replication:
                  description: What a commit waits for.
                  default: {}
                  type: object
                  properties:
                    mode:
                      default: synchronous
                      description: With no standby left, `synchronous` commits alone and `strict` blocks. `asynchronous` never waits for one.
                      type: string
                      enum:
                        - synchronous
                        - strict
                        - asynchronous
                    standbys:
                      default: 1
                      description: How many standbys confirm each commit, as far as there are that many.
                      type: integer
                      minimum: 1
                      maximum: 15
                parameters:
                  default: {}
                  description: PostgreSQL's parameters, but for those that Howdah owns.
                  type: object
                  maxProperties: 200
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    maxItems: 0
                    maxProperties: 0
                    maxLength: 1024
                    pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                hba:
                  default: []
                  description: Lines of `pg_hba.conf`. They follow Howdah's own, and replace the default of TLS from anywhere.
                  maxItems: 256
                  type: array
                  items:
                    type: string
                    maxLength: 512
                    pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                deletionPolicy:
                  description: What deleting the cluster deletes.
                  default: {}
                  type: object
                  properties:
                    volumes:
                      default: Retain
                      description: Whether volumes, and the Secrets that go with them, outlive the cluster.
                      type: string
                      enum:
                        - Retain
                        - Delete
            status:
              type: object
              properties:
                state:
                  description: "The machine's top state: Creating, Running, Failed, Deleting."
                  type: string
                step:
                  description: What it is doing or waiting for, in one line.
                  type: string
                observedGeneration:
                  description: The generation that this status speaks of.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                primary:
                  description: The instance that takes writes.
                  type: string
                readyInstances:
                  description: Ready instances out of all, as in `2/3`.
                  type: string
                instances:
                  description: Every instance.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - pod
                      - role
                      - ready
                    properties:
                      name:
                        type: string
                        description: The instance's name.
                      pod:
                        type: string
                        description: Its pod's name.
                      role:
                        type: string
                        enum:
                          - primary
                          - replica
                          - unknown
                        description: "`unknown` while PostgreSQL is not running there."
                      ready:
                        type: boolean
                        description: Whether it serves as the primary, or follows it.
                      lagBytes:
                        description: WAL that it has yet to receive. Refreshed every 30 s.
                        type: number
                roles:
                  description: The roles that Howdah manages.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - secret
                      - secretVersion
                    properties:
                      name:
                        type: string
                        description: The role's name.
                      secret:
                        type: string
                        description: The Secret that logs in as it.
                      secretVersion:
                        type: string
                        description: The version of that Secret which PostgreSQL accepts.
                image:
                  description: The image that is used while `spec.image` is not set.
                  type: string
                systemID:
                  description: PostgreSQL's system identifier.
                  type: string
                dataID:
                  description: Changes whenever the data is replaced.
                  type: string
                firstReadyAt:
                  description: When creation ended.
                  type: string
                updatedAt:
                  description: When this status was written.
                  type: string
                conditions:
                  description: Conditions, as tools expect them.
                  type: array
                  items:
                    type: object
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - observedGeneration
                      - lastTransitionTime
                    properties:
                      type:
                        type: string
                        description: Available, Ready, Reconciling, Stalled or Redundant.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                        description: Whether it holds.
                      reason:
                        type: string
                        description: Why, in one word.
                      message:
                        type: string
                        description: Why, in a sentence.
                      observedGeneration:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: The generation that it speaks of.
                      lastTransitionTime:
                        type: string
                        description: When `status` last changed.
              default: {}
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: "metadata.name is too long: it may have 40 characters, which leaves room for the names of its children"
            - rule: self.metadata.name.matches('^[a-z][-a-z0-9]*$')
              message: metadata.name must start with a letter and have no dots, as the name of a Service must
