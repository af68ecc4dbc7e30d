# Generated from src/api by "npm run generate".
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: postgresclusters.howdah.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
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
        - name: Last backup
          type: date
          jsonPath: .status.lastBackupAt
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
              x-kubernetes-validations:
                - rule: "self.replication.mode != 'strict' || (has(self.hosts) ? size(self.hosts.members.filter(m, m.role == 'instance')) > 1 : !has(self.instances) || self.instances > 1)"
                  fieldPath: .replication.mode
                  message: "strict needs 2 instances or more: with one, every commit would block"
                - rule: self.replication.mode != 'asynchronous' || !has(self.readReplicas) || self.readReplicas.all(group, !group.synchronous)
                  fieldPath: .readReplicas
                  message: a synchronous group needs a replication.mode that is not asynchronous
                - rule: '!has(self.services) || self.services.all(s, !has(s.target) || s.target in ["primary","replicas","standbys","eachInstance"] || has(self.readReplicas) && self.readReplicas.exists(group, group.name == s.target) || has(self.poolers) && self.poolers.exists(pooler, pooler.name == s.target))'
                  fieldPath: .services
                  message: a target must be primary, replicas, standbys, eachInstance or the name of a read-replica group or a pooler
                - rule: "!has(self.poolers) || self.poolers.all(p, (!has(self.services) || self.services.all(s, s.name != p.name)) && (!has(self.readReplicas) || self.readReplicas.all(group, group.name != p.name)))"
                  fieldPath: .poolers
                  message: a pooler cannot have the name of a Service or a read-replica group
                - rule: "!has(self.monitoring) || !self.monitoring.enabled || (!has(self.services) || self.services.all(s, s.name != 'metrics')) && (!has(self.poolers) || self.poolers.all(p, p.name != 'metrics'))"
                  fieldPath: .monitoring
                  message: monitoring needs the name metrics for its Service
                - rule: "!has(self.hosts) || !has(self.instances)"
                  fieldPath: .instances
                  message: instances is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.readReplicas)"
                  fieldPath: .readReplicas
                  message: readReplicas is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.storage)"
                  fieldPath: .storage
                  message: storage is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.walStorage)"
                  fieldPath: .walStorage
                  message: walStorage is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.podTemplate)"
                  fieldPath: .podTemplate
                  message: podTemplate is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.serviceAccount)"
                  fieldPath: .serviceAccount
                  message: serviceAccount is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.antiAffinity)"
                  fieldPath: .antiAffinity
                  message: antiAffinity is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.disruptionBudget)"
                  fieldPath: .disruptionBudget
                  message: disruptionBudget is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.services)"
                  fieldPath: .services
                  message: services is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || !has(self.poolers)"
                  fieldPath: .poolers
                  message: poolers is for pods, and cannot be given with hosts
                - rule: has(self.hosts) || has(self.storage)
                  fieldPath: .storage
                  reason: FieldValueRequired
                  message: is required, unless the cluster runs on hosts
                - rule: has(self.hosts) == has(oldSelf.hosts)
                  fieldPath: .hosts
                  message: "a cluster cannot move between pods and hosts: make a standby cluster on the other, and promote that"
                - rule: "!has(self.hosts) || self.backup.repositories.all(r, !has(r.volume))"
                  fieldPath: .backup.repositories
                  message: a repository on a volume is for pods, and cannot be given with hosts
                - rule: "!has(self.hosts) || self.port >= 1024"
                  fieldPath: .port
                  message: on hosts it must be 1024 or more, since PostgreSQL does not run as root
                - rule: "!(has(self.standby) && self.standby.enabled) || (has(oldSelf.standby) && oldSelf.standby.enabled)"
                  fieldPath: .standby
                  message: "a cluster that has taken writes cannot become a standby, since they would be lost: make a new cluster with this standby block, and delete this one"
                - rule: "!(has(oldSelf.standby) && oldSelf.standby.enabled) || has(self.standby)"
                  fieldPath: .standby
                  message: "standby cannot be removed while it is enabled: to promote the cluster, set standby.enabled to false"
                - rule: "!(has(self.standby) && self.standby.enabled) || !has(self.source)"
                  fieldPath: .source
                  message: a standby cluster takes its data from what it follows, so it has no source
                - rule: "!(has(self.standby) && self.standby.enabled) || !has(self.poolers) || size(self.poolers) == 0"
                  fieldPath: .poolers
                  message: "a standby cluster cannot make the role that poolers log in as: add them when it is promoted"
                - rule: "!(has(self.standby) && self.standby.enabled) || size(self.replication.slots) == 0"
                  fieldPath: .replication.slots
                  message: "a standby cluster has no logical slots: add them when it is promoted"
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
                  message: "Howdah owns log_destination: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_directory)"
                  fieldPath: .parameters
                  message: "Howdah owns log_directory: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_file_mode)"
                  fieldPath: .parameters
                  message: "Howdah owns log_file_mode: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_filename)"
                  fieldPath: .parameters
                  message: "Howdah owns log_filename: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_rotation_age)"
                  fieldPath: .parameters
                  message: "Howdah owns log_rotation_age: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_rotation_size)"
                  fieldPath: .parameters
                  message: "Howdah owns log_rotation_size: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.log_truncate_on_rotation)"
                  fieldPath: .parameters
                  message: "Howdah owns log_truncate_on_rotation: the log goes to standard output, and with spec.logTables to a table too"
                - rule: "!has(dyn(self).parameters) || !has(dyn(self).parameters.logging_collector)"
                  fieldPath: .parameters
                  message: "Howdah owns logging_collector: the log goes to standard output, and with spec.logTables to a table too"
              properties:
                version:
                  default: 17
                  description: PostgreSQL's major version. Raising it upgrades the cluster.
                  type: integer
                  minimum: 15
                  maximum: 18
                image:
                  description: "An image built from `images/postgres`. Default: the operator's for `version`, pinned in `status.image`."
                  type: string
                  maxLength: 512
                  pattern: ^\S+$
                upgrade:
                  description: Major upgrades.
                  default: {}
                  type: object
                  properties:
                    keepOldFor:
                      default: 24h
                      description: How long the old version's volumes stay.
                      type: string
                      maxLength: 24
                      pattern: ^([0-9]{1,6}[smhd]){1,4}$
                initdb:
                  description: How the data is first made. It cannot be changed once there is data. Checksums are always on.
                  default: {}
                  type: object
                  properties:
                    encoding:
                      default: UTF8
                      description: The encoding of new databases.
                      type: string
                      maxLength: 32
                      pattern: ^[A-Za-z0-9_-]+$
                    locale:
                      default: C.UTF-8
                      description: A locale that the image has. The default image has `C`, `C.UTF-8` and `en_US.UTF-8`. With an encoding other than UTF8, the default acts as `C`.
                      type: string
                      maxLength: 64
                      pattern: ^[A-Za-z0-9_.@-]+$
                port:
                  default: 5432
                  description: The Services' port, or on hosts, PostgreSQL's.
                  type: integer
                  minimum: 1
                  maximum: 65535
                instances:
                  description: How many instances may become primary.
                  type: integer
                  minimum: 1
                  maximum: 16
                readReplicas:
                  description: Groups of replicas that are never promoted.
                  maxItems: 4
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "!self.synchronous || !has(self.applyDelay)"
                        message: a group cannot be both synchronous and delayed
                      - rule: '!(self.name in ["primary","replicas","standbys","eachInstance"])'
                        fieldPath: .name
                        message: that name is a target of services
                    properties:
                      name:
                        type: string
                        maxLength: 22
                        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                        description: Its instances are `CLUSTER-NAME-r1` and so on.
                      instances:
                        default: 1
                        description: How many.
                        type: integer
                        minimum: 0
                        maximum: 8
                      synchronous:
                        default: false
                        description: Commits then wait for these, and for every standby too.
                        type: boolean
                      applyDelay:
                        description: They apply commits this much later, as in `1h`, and are left out of `-ro`.
                        type: string
                        maxLength: 24
                        pattern: ^([0-9]{1,6}[smhd]){1,4}$
                        x-kubernetes-validations:
                          - rule: self.findAll('[0-9]+s').map(part, int(part.replace('s', ''))).sum() * 1 + self.findAll('[0-9]+m').map(part, int(part.replace('m', ''))).sum() * 60 + self.findAll('[0-9]+h').map(part, int(part.replace('h', ''))).sum() * 3600 + self.findAll('[0-9]+d').map(part, int(part.replace('d', ''))).sum() * 86400 <= 2147483
                            message: PostgreSQL allows 24 days at most
                      storage:
                        description: In place of the cluster's.
                        type: object
                        required:
                          - size
                        x-kubernetes-validations:
                          - rule: "!has(self.growTo) || !quantity(string(self.growTo)).isLessThan(quantity(string(self.size)))"
                            fieldPath: .growTo
                            message: growTo may not be less than size
                        properties:
                          size:
                            description: The size of each volume, 256Mi or more. It holds all that the server writes.
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            maximum: 9007199254740991
                            pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                                message: must be a quantity of 256Mi or more, such as 10Gi
                          className:
                            description: "The storage class. Default: Kubernetes's default class."
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          growTo:
                            description: A volume that is 70% full grows by half, up to this. `size` is then a floor.
                            x-kubernetes-int-or-string: true
                            maxLength: 32
                            maximum: 9007199254740991
                            pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                            x-kubernetes-validations:
                              - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                                message: must be a quantity of 256Mi or more, such as 10Gi
                      resources:
                        description: In place of the cluster's.
                        type: object
                        properties:
                          requests:
                            description: As in a container.
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              maxLength: 32
                              pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                              minimum: 0
                              not:
                                enum:
                                  - true
                                  - false
                          limits:
                            description: As in a container.
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              maxLength: 32
                              pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                              minimum: 0
                              not:
                                enum:
                                  - true
                                  - false
                      podTemplate:
                        description: In place of the cluster's.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                storage:
                  description: Each instance's volume. Required, unless the cluster runs on hosts.
                  type: object
                  required:
                    - size
                  x-kubernetes-validations:
                    - rule: "!has(self.growTo) || !quantity(string(self.growTo)).isLessThan(quantity(string(self.size)))"
                      fieldPath: .growTo
                      message: growTo may not be less than size
                  properties:
                    size:
                      description: The size of each volume, 256Mi or more. It holds all that the server writes.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                    className:
                      description: "The storage class. Default: Kubernetes's default class."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    growTo:
                      description: A volume that is 70% full grows by half, up to this. `size` is then a floor.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                walStorage:
                  description: A volume of its own for each instance's WAL. Adding it restarts them, and removing it rebuilds them.
                  type: object
                  required:
                    - size
                  x-kubernetes-validations:
                    - rule: "!has(self.growTo) || !quantity(string(self.growTo)).isLessThan(quantity(string(self.size)))"
                      fieldPath: .growTo
                      message: growTo may not be less than size
                  properties:
                    size:
                      description: The size of each volume, 256Mi or more. It holds all that the server writes.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
                    className:
                      description: "The storage class. Default: Kubernetes's default class."
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    growTo:
                      description: A volume that is 70% full grows by half, up to this. `size` is then a floor.
                      x-kubernetes-int-or-string: true
                      maxLength: 32
                      maximum: 9007199254740991
                      pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                      x-kubernetes-validations:
                        - rule: "type(self) == int ? self >= 268435456 : isQuantity(self) && !quantity(self).isLessThan(quantity('256Mi'))"
                          message: must be a quantity of 256Mi or more, such as 10Gi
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
                        minItems: 1
                        maxItems: 0
                        minProperties: 1
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                        not:
                          enum:
                            - true
                            - false
                    limits:
                      description: As in a container.
                      type: object
                      maxProperties: 16
                      additionalProperties:
                        x-kubernetes-preserve-unknown-fields: true
                        minItems: 1
                        maxItems: 0
                        minProperties: 1
                        maxProperties: 0
                        maxLength: 32
                        pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                        minimum: 0
                        not:
                          enum:
                            - true
                            - false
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
                      description: Annotations. Kubernetes allows an object 256 KiB of them, Howdah's own included.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                        - rule: '["acquireTime","config","failsafe","history","initialize","leader","member","optime","quorum","renewTime","retain_slots","scheduled_at","slots","status","sync_standby","transitions","ttl"].all(key, !(key in self))'
                          message: "these keys belong to Patroni: acquireTime, config, failsafe, history, initialize, leader, member, optime, quorum, renewTime, retain_slots, scheduled_at, slots, status, sync_standby, transitions, ttl"
                      additionalProperties:
                        type: string
                        maxLength: 16384
                serviceAccount:
                  description: The pods' ServiceAccount, which is named after the cluster.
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
                        - rule: '["acquireTime","config","failsafe","history","initialize","leader","member","optime","quorum","renewTime","retain_slots","scheduled_at","slots","status","sync_standby","transitions","ttl"].all(key, !(key in self))'
                          message: "these keys belong to Patroni: acquireTime, config, failsafe, history, initialize, leader, member, optime, quorum, renewTime, retain_slots, scheduled_at, slots, status, sync_standby, transitions, ttl"
                      additionalProperties:
                        type: string
                        maxLength: 16384
                antiAffinity:
                  description: How instances are spread.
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
                disruptionBudget:
                  description: The PodDisruptionBudgets.
                  type: object
                  properties:
                    enabled:
                      default: true
                      description: With `false`, neither instances nor poolers have one.
                      type: boolean
                    protectPrimary:
                      default: true
                      description: The primary is evicted only after a switchover. With `false`, any one instance may be evicted at a time.
                      type: boolean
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
                    slots:
                      default: []
                      description: Logical replication slots, kept across switchovers and failovers. Removing an entry drops its slot.
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                          - database
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9_]+$
                            x-kubernetes-validations:
                              - rule: "!self.matches('_r?[0-9]+_0$')"
                                message: names that end like _1_0 are those of instances' slots
                            description: The slot's name.
                          database:
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                            description: The database whose changes it gives.
                          plugin:
                            default: pgoutput
                            description: The output plugin.
                            type: string
                            maxLength: 63
                            pattern: ^[A-Za-z0-9_-]+$
                parameters:
                  default: {}
                  description: PostgreSQL's parameters, but for those that Howdah owns. With `hba`, they may take 480 KiB as JSON.
                  type: object
                  maxProperties: 200
                  additionalProperties:
                    x-kubernetes-preserve-unknown-fields: true
                    minItems: 1
                    maxItems: 0
                    minProperties: 1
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
                maintenanceWindows:
                  default: []
                  description: Restarts and switchovers that an edit needs wait for one of these. With none, they never wait.
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    required:
                      - start
                      - end
                    x-kubernetes-validations:
                      - rule: self.start != self.end
                        message: 'start and end are the same: a whole day is "00:00" to "24:00"'
                    properties:
                      days:
                        description: "The days on which it opens. Default: every day."
                        minItems: 1
                        maxItems: 7
                        type: array
                        items:
                          type: string
                          enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                      start:
                        description: When it opens, as `"01:00"`.
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day such as "01:30", in quotes
                      end:
                        description: When it closes. Before `start` means on the next day.
                        type: string
                        maxLength: 16
                        x-kubernetes-validations:
                          - rule: self.matches('^(([01][0-9]|2[0-3]):[0-5][0-9]|24:00)$')
                            message: must be a time of day such as "01:30", in quotes
                      timeZone:
                        default: UTC
                        description: The zone whose clock it follows.
                        type: string
                        minLength: 1
                        maxLength: 64
                        x-kubernetes-validations:
                          - rule: timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                            message: must be a time zone such as UTC or Europe/Berlin
                          - rule: "!self.matches('^(Local$|Factory$|posix|right/|localtime$)') && (!self.contains(':') || self.matches('^[-+]([01][0-9]|2[0-3]):[0-5][0-9]$'))"
                            message: must be a time zone such as UTC or Europe/Berlin
                roles:
                  default: []
                  description: With neither roles nor databases, a new cluster gets `app`. Removing an entry drops nothing.
                  maxItems: 128
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "!has(self.passwordSecret) || !has(self.rotateEvery)"
                        message: Howdah does not rotate a password that is yours
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: Any that PostgreSQL takes.
                      flags:
                        default: []
                        description: Of `login`, `inherit`, `superuser`, `createdb`, `createrole`, `replication`, `bypassrls`, each also with `no` before it. The first two are the default.
                        maxItems: 16
                        type: array
                        items:
                          type: string
                          maxLength: 32
                      memberOf:
                        default: []
                        description: The roles that it is a member of, and of no others.
                        maxItems: 32
                        type: array
                        items:
                          type: string
                          minLength: 1
                          maxLength: 63
                      parameters:
                        default: {}
                        description: Its sessions' settings.
                        type: object
                        maxProperties: 200
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                          maxLength: 1024
                          pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                      connectionLimit:
                        description: How many sessions it may have on each instance. -1 is no limit.
                        type: integer
                        minimum: -1
                        maximum: 262143
                      rotateEvery:
                        description: Its generated password is replaced this often, as in `90d`.
                        type: string
                        maxLength: 24
                        pattern: ^([0-9]{1,6}[smhd]){1,4}$
                      ensure:
                        default: present
                        description: "`absent` drops it, unless it owns objects or holds privileges."
                        type: string
                        enum:
                          - present
                          - absent
                      passwordSecret:
                        description: Your own Secret, with the key `password`.
                        type: string
                        maxLength: 253
                        pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                      overlap:
                        description: "With `rotateEvery`: it takes turns with `NAME_alt`, and the old login works this much longer."
                        type: string
                        maxLength: 24
                        pattern: ^([0-9]{1,6}[smhd]){1,4}$
                      secret:
                        description: Shapes the Secret that Howdah publishes.
                        type: object
                        properties:
                          name:
                            description: "Default: `CLUSTER-role-NAME`."
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          database:
                            description: "Default: the first that the role owns, or else the first of all."
                            type: string
                            minLength: 1
                            maxLength: 63
                          service:
                            description: "`rw` (the default), `ro`, or an entry of `services` or `poolers`."
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          caPath:
                            description: Where the application mounts `ca.crt`. The URIs then verify the server.
                            type: string
                            maxLength: 512
                            pattern: ^\/[ -~]*[!-.0-~]$
                          namespaces:
                            description: Each gets a copy, if its annotation `howdah.dev/accept-secrets-from` names this namespace.
                            maxItems: 32
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          keys:
                            description: "Other names for its keys, as in `{uri: DATABASE_URL}`."
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              type: string
                              maxLength: 253
                              pattern: ^[-._A-Za-z0-9]+$
                databases:
                  default: []
                  description: Removing an entry drops nothing.
                  maxItems: 64
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    properties:
                      name:
                        type: string
                        minLength: 1
                        maxLength: 63
                        description: Any that PostgreSQL takes.
                      owner:
                        description: "Default: `postgres`, or whoever owns it already."
                        type: string
                        minLength: 1
                        maxLength: 63
                      encoding:
                        description: "Default: that of `initdb`. It is fixed once the database is made."
                        type: string
                        maxLength: 32
                        pattern: ^[A-Za-z0-9_-]+$
                      locale:
                        description: "Default: that of `initdb`, or `C` with an `encoding` of its own. It is fixed too."
                        type: string
                        maxLength: 64
                        pattern: ^[A-Za-z0-9_.@-]+$
                      extensions:
                        default: []
                        description: Made in the schema `public`, unless they name their own.
                        maxItems: 32
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 63
                              description: One that the image has. Those that it needs come with it.
                            version:
                              description: "Default: the image's when it is made, and then left as it is."
                              type: string
                              minLength: 1
                              maxLength: 32
                      schemas:
                        default: []
                        description: Removing an entry drops nothing.
                        maxItems: 64
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                        items:
                          type: object
                          required:
                            - name
                          properties:
                            name:
                              type: string
                              minLength: 1
                              maxLength: 63
                              description: Any that PostgreSQL takes.
                            owner:
                              description: "Default: the database's owner, or whoever owns it already."
                              type: string
                              minLength: 1
                              maxLength: 63
                      grants:
                        default: []
                        description: Removing an entry revokes what it gave, and nothing else.
                        maxItems: 64
                        type: array
                        items:
                          type: object
                          required:
                            - role
                            - access
                          properties:
                            role:
                              type: string
                              minLength: 1
                              maxLength: 63
                              description: Who gets it.
                            access:
                              type: string
                              enum:
                                - read
                                - write
                                - owner
                              description: Each includes those before it.
                            schemas:
                              description: "Default: every schema, and those made later."
                              minItems: 1
                              maxItems: 32
                              type: array
                              items:
                                type: string
                                minLength: 1
                                maxLength: 63
                      ensure:
                        default: present
                        description: "`absent` drops it and all that it holds, once nobody is connected."
                        type: string
                        enum:
                          - present
                          - absent
                team:
                  description: Its members, by the operator's directory, get personal logins.
                  type: string
                  maxLength: 128
                  x-kubernetes-validations:
                    - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*$')
                      message: must be letters, digits and - _ .
                services:
                  description: Services besides `-rw` and `-ro`.
                  maxItems: 16
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: "!(self.name in ['rw', 'ro']) || !has(self.target)"
                        message: the targets of rw and ro are fixed
                      - rule: "!has(self.target) || self.target != 'eachInstance' || size(self.name) <= 10"
                        message: with eachInstance, name may have 10 characters, which leaves room for the instance's
                    properties:
                      name:
                        type: string
                        maxLength: 22
                        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                        description: The Service is `CLUSTER-NAME`. `rw` and `ro` adjust the two that always exist.
                      target:
                        description: "`primary` (the default), `replicas` (as `-ro`), `standbys` (replicas that may become primary), `eachInstance` (one Service for each), a read-replica group, or a pooler."
                        type: string
                        maxLength: 22
                      metadata:
                        description: Put on the Service.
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
                              - rule: '["acquireTime","config","failsafe","history","initialize","leader","member","optime","quorum","renewTime","retain_slots","scheduled_at","slots","status","sync_standby","transitions","ttl"].all(key, !(key in self))'
                                message: "these keys belong to Patroni: acquireTime, config, failsafe, history, initialize, leader, member, optime, quorum, renewTime, retain_slots, scheduled_at, slots, status, sync_standby, transitions, ttl"
                            additionalProperties:
                              type: string
                              maxLength: 16384
                      spec:
                        description: A Service's spec, less the selector. Each entry of `ports` is merged over the database's port.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                        properties:
                          type:
                            type: string
                            enum:
                              - ClusterIP
                              - NodePort
                              - LoadBalancer
                          ports:
                            type: array
                            maxItems: 8
                            items:
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                          selector:
                            type: object
                            x-kubernetes-preserve-unknown-fields: true
                        x-kubernetes-validations:
                          - rule: "!has(self.selector)"
                            message: "Howdah owns the selector: use target"
                poolers:
                  description: PgBouncer, in front of the primary or the replicas.
                  maxItems: 4
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                  items:
                    type: object
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: '!(self.name in ["rw","ro","primary","replicas","standbys","eachInstance"])'
                        fieldPath: .name
                        message: that name is taken
                    properties:
                      name:
                        type: string
                        maxLength: 22
                        pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                        description: Its Service and Deployment are `CLUSTER-NAME`.
                      target:
                        default: primary
                        description: "`replicas` are those of `-ro`."
                        type: string
                        enum:
                          - primary
                          - replicas
                      instances:
                        default: 2
                        description: How many pods.
                        type: integer
                        minimum: 0
                        maximum: 32
                      mode:
                        default: transaction
                        description: Only `transaction` hides a switchover.
                        type: string
                        enum:
                          - transaction
                          - session
                      parameters:
                        default: {}
                        description: PgBouncer's settings, but for those that Howdah owns.
                        type: object
                        maxProperties: 200
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                          maxLength: 1024
                          pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                      resources:
                        description: "Default: requests of 50m and 64Mi."
                        type: object
                        properties:
                          requests:
                            description: As in a container.
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              maxLength: 32
                              pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                              minimum: 0
                              not:
                                enum:
                                  - true
                                  - false
                          limits:
                            description: As in a container.
                            type: object
                            maxProperties: 16
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              maxLength: 32
                              pattern: ^([0-9]+|[0-9]*\.[0-9]+)(m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi|e[0-9]{1,2})?$
                              minimum: 0
                              not:
                                enum:
                                  - true
                                  - false
                      podTemplate:
                        description: Merged by name over the generated one. The container is `pgbouncer`.
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                tls:
                  description: "The certificate that clients are served. Default: from the cluster's own CA."
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: "(has(self.secretName) ? 1 : 0) + (has(self.issuerRef) ? 1 : 0) <= 1"
                      message: give secretName or issuerRef, not both
                  properties:
                    secretName:
                      description: Your own Secret, with `tls.crt`, `tls.key` and, unless its CA is a public one, `ca.crt`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    issuerRef:
                      description: In place of it, the cert-manager issuer that Howdah asks.
                      type: object
                      required:
                        - name
                      properties:
                        name:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          description: Its name.
                        kind:
                          default: Issuer
                          description: "`Issuer`, `ClusterIssuer` or an external kind."
                          type: string
                          minLength: 1
                          maxLength: 63
                        group:
                          default: cert-manager.io
                          description: The kind's API group.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    dnsNames:
                      default: []
                      description: Names besides the Services'. Your own certificate is refused if it lacks one.
                      maxItems: 32
                      type: array
                      items:
                        type: string
                        maxLength: 253
                        x-kubernetes-validations:
                          - rule: self.matches('^([*][.])?[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')
                            message: must be a DNS name in lower case
                monitoring:
                  description: Metrics of each instance. Without this block there are none.
                  type: object
                  properties:
                    enabled:
                      default: true
                      description: Whether instances serve metrics.
                      type: boolean
                    labels:
                      default: {}
                      description: Put on the metrics Service and the ServiceMonitor, for Prometheus to select.
                      type: object
                      maxProperties: 64
                      x-kubernetes-validations:
                        - rule: self.all(key, !key.startsWith('howdah.dev/'))
                          message: keys under howdah.dev/ belong to Howdah
                      additionalProperties:
                        type: string
                        maxLength: 63
                        pattern: ^([A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?)?$
                    relabelings:
                      default: []
                      description: The ServiceMonitor's, after Howdah's own.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    metricRelabelings:
                      default: []
                      description: The ServiceMonitor's.
                      maxItems: 32
                      type: array
                      items:
                        type: object
                        x-kubernetes-preserve-unknown-fields: true
                    queries:
                      default: []
                      description: Metrics of your own.
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                          - query
                        x-kubernetes-validations:
                          - rule: "!self.name.matches('^(pg|postgres|howdah|go|process|promhttp)(_|$)')"
                            fieldPath: .name
                            message: pg, postgres, howdah, go, process and promhttp begin the names of the exporter's own metrics
                        properties:
                          name:
                            type: string
                            maxLength: 63
                            x-kubernetes-validations:
                              - rule: self.matches('^[a-z][a-z0-9_]*$')
                                message: must start with a letter, and be lower-case letters, digits and _
                            description: Each column that is no label is the metric `NAME_COLUMN`.
                          query:
                            type: string
                            minLength: 1
                            maxLength: 8192
                            description: It runs at each scrape, read-only, as `howdah_monitor`.
                          database:
                            default: postgres
                            description: Where it runs.
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                          target:
                            default: primary
                            description: On which instances.
                            type: string
                            enum:
                              - primary
                              - replicas
                              - all
                          labels:
                            default: []
                            description: The columns that tell rows apart.
                            maxItems: 16
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              x-kubernetes-validations:
                                - rule: self.matches('^[a-z][a-z0-9_]*$')
                                  message: must start with a letter, and be lower-case letters, digits and _
                          counters:
                            default: []
                            description: Columns that only grow. Their metrics end in `_total`, and the others are gauges.
                            maxItems: 16
                            type: array
                            items:
                              type: string
                              maxLength: 63
                              x-kubernetes-validations:
                                - rule: self.matches('^[a-z][a-z0-9_]*$')
                                  message: must start with a letter, and be lower-case letters, digits and _
                logTables:
                  default: false
                  description: Whether the table `howdah.log` has each server's recent log. A change restarts PostgreSQL.
                  type: boolean
                logFormat:
                  default: text
                  description: What the containers of instances and poolers print. A change replaces their pods.
                  type: string
                  enum:
                    - text
                    - json
                backup:
                  description: Where backups go, and when they are taken.
                  default: {}
                  type: object
                  x-kubernetes-validations:
                    - rule: "!has(self.schedules) || self.schedules.all(s, !has(s.repository) || self.repositories.exists(r, r.name == s.repository))"
                      fieldPath: .schedules
                      message: a schedule may only name one of repositories
                  properties:
                    repositories:
                      default: []
                      description: WAL is archived to each, and each gets a first full backup.
                      maxItems: 4
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                        x-kubernetes-validations:
                          - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) == 1"
                            message: give one of s3, azure, gcs and volume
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
                    jobs:
                      description: "How many processes archive, back up, restore or import at once. Default: from `resources`."
                      type: integer
                      minimum: 1
                      maximum: 64
                    from:
                      description: "Where physical backups read the files. Default: `primary`, which is also used while no standby streams."
                      type: string
                      enum:
                        - primary
                        - standby
                    useDefaultRepository:
                      description: With `false`, it does not get the operator's default repository while it has none of its own.
                      type: boolean
                    schedules:
                      default: []
                      description: Backups and drills that run by the clock.
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      items:
                        type: object
                        required:
                          - name
                          - cron
                        properties:
                          name:
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            description: What it makes is named `CLUSTER.NAME.TIME`.
                          cron:
                            type: string
                            maxLength: 100
                            x-kubernetes-validations:
                              - rule: self.matches('^(@(hourly|daily|weekly|monthly|yearly)| *([*]|([0-5]?[0-9])(-([0-5]?[0-9]))?)(/[1-9][0-9]?)?(,([*]|([0-5]?[0-9])(-([0-5]?[0-9]))?)(/[1-9][0-9]?)?)* +([*]|([01]?[0-9]|2[0-3])(-([01]?[0-9]|2[0-3]))?)(/[1-9][0-9]?)?(,([*]|([01]?[0-9]|2[0-3])(-([01]?[0-9]|2[0-3]))?)(/[1-9][0-9]?)?)* +([*]|(0?[1-9]|[12][0-9]|3[01])(-(0?[1-9]|[12][0-9]|3[01]))?)(/[1-9][0-9]?)?(,([*]|(0?[1-9]|[12][0-9]|3[01])(-(0?[1-9]|[12][0-9]|3[01]))?)(/[1-9][0-9]?)?)* +([*]|(0?[1-9]|1[0-2]|[A-Za-z]{3})(-(0?[1-9]|1[0-2]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?(,([*]|(0?[1-9]|1[0-2]|[A-Za-z]{3})(-(0?[1-9]|1[0-2]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?)* +([*]|([0-7]|[A-Za-z]{3})(-([0-7]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?(,([*]|([0-7]|[A-Za-z]{3})(-([0-7]|[A-Za-z]{3}))?)(/[1-9][0-9]?)?)* *)$')
                                message: must be a cron line of five fields (minute 0-59, hour 0-23, day 1-31, month 1-12, weekday 0-7) such as "0 1 * * *"
                            description: Five fields, as in `"0 1 * * *"`, or one of `@hourly`, `@daily` and the like.
                          timeZone:
                            default: UTC
                            description: The zone whose clock it follows.
                            type: string
                            minLength: 1
                            maxLength: 64
                            x-kubernetes-validations:
                              - rule: timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                                message: must be a time zone such as UTC or Europe/Berlin
                              - rule: "!self.matches('^(Local$|Factory$|posix|right/|localtime$)') && (!self.contains(':') || self.matches('^[-+]([01][0-9]|2[0-3]):[0-5][0-9]$'))"
                                message: must be a time zone such as UTC or Europe/Berlin
                          repository:
                            description: "Default: the first."
                            type: string
                            maxLength: 22
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                          suspend:
                            default: false
                            description: Runs that fall meanwhile are skipped.
                            type: boolean
                          type:
                            default: full
                            description: What to run.
                            type: string
                            enum:
                              - full
                              - differential
                              - incremental
                              - logical
                              - drill
                          keep:
                            description: "How many finished runs stay listed (default: 10), and for `logical`, how many dumps stay stored."
                            type: integer
                            minimum: 1
                            maximum: 100
                source:
                  description: Where the data comes from. It is used only while the cluster has none.
                  type: object
                  x-kubernetes-validations:
                    - rule: "(has(self.restore) ? 1 : 0) + (has(self.ssh) ? 1 : 0) + (has(self.__import__) ? 1 : 0) == 1"
                      message: give one of restore, ssh and import
                  properties:
                    restore:
                      description: From a backup.
                      type: object
                      x-kubernetes-validations:
                        - rule: "(has(self.repository) ? 1 : 0) + (has(self.backupRef) ? 1 : 0) >= 1"
                          message: give repository or backupRef
                        - rule: "!has(self.backupRef) || (!has(self.repository) && self.backup == 'latest')"
                          message: backupRef takes the place of repository and backup
                      properties:
                        repository:
                          description: It is only read.
                          type: object
                          x-kubernetes-validations:
                            - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) == 1"
                              message: give one of s3, azure, gcs and volume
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
                          default: fail
                          description: What to do if the repository can be read, and holds no backup.
                          type: string
                          enum:
                            - fail
                            - initialize
                    ssh:
                      description: From a data directory on a host.
                      type: object
                      required:
                        - host
                        - credentialsSecret
                        - path
                      properties:
                        host:
                          type: string
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9_:][-A-Za-z0-9_.:]*$')
                              message: must be a host name or an address
                          description: The operator connects to it.
                        port:
                          default: 22
                          description: Its SSH port.
                          type: integer
                          minimum: 1
                          maximum: 65535
                        credentialsSecret:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          description: Has `username`, `privateKey` or `password`, and `knownHosts`.
                        path:
                          type: string
                          maxLength: 1024
                          pattern: ^\/
                          description: The data directory of a stopped server.
                    import:
                      description: From a server of this version or an older one, or from a logical backup.
                      type: object
                      x-kubernetes-validations:
                        - rule: "(has(self.connectionSecret) ? 1 : 0) + (has(self.repository) ? 1 : 0) == 1"
                          message: give either connectionSecret or repository
                        - rule: "!has(self.backup) || has(self.repository)"
                          message: backup needs a repository
                        - rule: "!has(self.follow) || !self.follow || has(self.connectionSecret)"
                          message: follow needs a connectionSecret
                      properties:
                        connectionSecret:
                          description: Has `uri`, or `host`, `username`, `password` and perhaps `port`, `dbname`, `sslmode` and `ca.crt`.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                        repository:
                          description: "In place of a server: it holds a logical backup."
                          type: object
                          x-kubernetes-validations:
                            - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) == 1"
                              message: give one of s3, azure, gcs and volume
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
                          description: "`latest` (the default), `oldest`, or a logical backup's ID."
                          type: string
                          maxLength: 33
                          x-kubernetes-validations:
                            - rule: self.matches('^(latest|oldest|[0-9]{8}-[0-9]{6}(L|F(_[0-9]{8}-[0-9]{6}[DI])?))$')
                              message: must be latest, oldest, or a backup's ID such as 20300131-010000F
                        databases:
                          description: "Default: all."
                          minItems: 1
                          maxItems: 256
                          type: array
                          items:
                            type: string
                            minLength: 1
                            maxLength: 63
                            pattern: ^[^\x00-\x08\x0a-\x1f\x7f]*$
                        follow:
                          description: After the first copy it follows the server, until a Cutover. Taking this away ends that.
                          type: boolean
                standby:
                  description: Follows another cluster, read-only.
                  type: object
                  required:
                    - enabled
                  x-kubernetes-validations:
                    - rule: "!self.enabled || has(self.repository) || has(self.primary)"
                      message: give repository, primary or both
                  properties:
                    enabled:
                      type: boolean
                      description: "`false` promotes it, for good."
                    repository:
                      description: The other cluster's archive, which is only read.
                      type: object
                      x-kubernetes-validations:
                        - rule: "(has(self.s3) ? 1 : 0) + (has(self.azure) ? 1 : 0) + (has(self.gcs) ? 1 : 0) + (has(self.volume) ? 1 : 0) == 1"
                          message: give one of s3, azure, gcs and volume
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
                    primary:
                      description: A server to stream from.
                      type: object
                      required:
                        - host
                        - credentialsSecret
                      properties:
                        host:
                          type: string
                          maxLength: 253
                          x-kubernetes-validations:
                            - rule: self.matches('^[A-Za-z0-9_:][-A-Za-z0-9_.:]*$')
                              message: must be a host name or an address
                          description: The primary to stream from.
                        port:
                          default: 5432
                          description: Its port.
                          type: integer
                          minimum: 1
                          maximum: 65535
                        credentialsSecret:
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                          description: Has `username` and `password` of a role that may replicate, or is a copy of a Howdah cluster's `NAME.tls`.
                        caSecret:
                          description: Has `ca.crt`, by which the server is verified.
                          type: string
                          maxLength: 253
                          pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                hosts:
                  description: Runs on these hosts, and not as pods.
                  type: object
                  required:
                    - members
                  x-kubernetes-validations:
                    - rule: self.members.exists(m, m.role == 'instance')
                      fieldPath: .members
                      message: one member at least must have the role instance
                    - rule: self.members.all(m, self.members.exists_one(other, other.address == m.address))
                      fieldPath: .members
                      message: two members have one address
                    - rule: has(self.credentialsSecret) || self.members.all(m, has(m.credentialsSecret))
                      fieldPath: .credentialsSecret
                      message: it is required, unless each member has its own
                    - rule: self.members.all(m, (!has(self.virtualIPs.rw) || !self.virtualIPs.rw.address.startsWith(m.address + '/')) && (!has(self.virtualIPs.ro) || !self.virtualIPs.ro.address.startsWith(m.address + '/')))
                      fieldPath: .virtualIPs
                      message: a virtual IP cannot be a member's address
                    - rule: "!has(self.virtualIPs.rw) || !has(self.virtualIPs.ro) || self.virtualIPs.rw.address != self.virtualIPs.ro.address"
                      fieldPath: .virtualIPs
                      message: rw and ro need an address each
                    - rule: "!has(self.virtualIPs.rw) || !has(self.virtualIPs.ro) || !has(self.virtualIPs.rw.routerID) || !has(self.virtualIPs.ro.routerID) || self.virtualIPs.rw.routerID != self.virtualIPs.ro.routerID"
                      fieldPath: .virtualIPs
                      message: rw and ro need a routerID each
                  properties:
                    credentialsSecret:
                      description: Has `username`, `privateKey` or `password`, and `knownHosts`.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    dataPath:
                      default: /var/lib/howdah
                      description: A directory on each host that is this cluster's alone. It cannot be changed.
                      type: string
                      maxLength: 128
                      x-kubernetes-validations:
                        - rule: self.matches('^(/[A-Za-z0-9_][-A-Za-z0-9_.]*){2,}$')
                          message: must be a path such as /var/lib/howdah
                        - rule: self == oldSelf
                          message: dataPath is fixed once the cluster is made
                    ports:
                      description: For hosts that another cluster runs on too. They cannot be changed.
                      default: {}
                      type: object
                      x-kubernetes-validations:
                        - rule: self == oldSelf
                          message: ports is fixed once the cluster is made
                      properties:
                        patroni:
                          default: 8008
                          description: Patroni's API.
                          type: integer
                          minimum: 1024
                          maximum: 65535
                        etcd:
                          default: 2379
                          description: etcd's, for clients.
                          type: integer
                          minimum: 1024
                          maximum: 65535
                        etcdPeer:
                          default: 2380
                          description: etcd's, for its peers.
                          type: integer
                          minimum: 1024
                          maximum: 65535
                        metrics:
                          default: 9187
                          description: That of `monitoring`.
                          type: integer
                          minimum: 1024
                          maximum: 65535
                    members:
                      minItems: 1
                      maxItems: 16
                      type: array
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                        - name
                      description: The hosts.
                      items:
                        type: object
                        required:
                          - name
                          - address
                        properties:
                          name:
                            type: string
                            maxLength: 11
                            pattern: ^[a-z]([-a-z0-9]*[a-z0-9])?$
                            description: Its instance is `CLUSTER-NAME`.
                          address:
                            type: string
                            maxLength: 15
                            x-kubernetes-validations:
                              - rule: self.matches('^(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])([.](25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}$')
                                message: must be an IPv4 address
                            description: By which the operator, the other members and clients reach it.
                          ssh:
                            description: How it is reached.
                            default: {}
                            type: object
                            properties:
                              port:
                                default: 22
                                description: sshd's port.
                                type: integer
                                minimum: 1
                                maximum: 65535
                          role:
                            default: instance
                            description: A `readReplica` is never promoted. A `witness` only votes in etcd.
                            type: string
                            enum:
                              - instance
                              - readReplica
                              - witness
                          credentialsSecret:
                            description: In place of that of `hosts`.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                    virtualIPs:
                      description: Without them, published Secrets name every member's address.
                      default: {}
                      type: object
                      properties:
                        rw:
                          description: It follows the primary.
                          type: object
                          required:
                            - address
                          properties:
                            address:
                              type: string
                              maxLength: 18
                              x-kubernetes-validations:
                                - rule: self.matches('^(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])([.](25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}/([89]|[12][0-9]|3[0-2])$')
                                  message: must be an IPv4 address with a prefix, as in /24
                              description: A free address in the members' network.
                            interface:
                              description: "Default: on each host, the one in the address's network."
                              type: string
                              maxLength: 15
                              x-kubernetes-validations:
                                - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*$')
                                  message: must be the name of a network interface
                            routerID:
                              description: "VRRP's. Default: the address's last byte."
                              type: integer
                              minimum: 1
                              maximum: 255
                        ro:
                          description: It is on a healthy replica, or on the primary when there is none.
                          type: object
                          required:
                            - address
                          properties:
                            address:
                              type: string
                              maxLength: 18
                              x-kubernetes-validations:
                                - rule: self.matches('^(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])([.](25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}/([89]|[12][0-9]|3[0-2])$')
                                  message: must be an IPv4 address with a prefix, as in /24
                              description: A free address in the members' network.
                            interface:
                              description: "Default: on each host, the one in the address's network."
                              type: string
                              maxLength: 15
                              x-kubernetes-validations:
                                - rule: self.matches('^[A-Za-z0-9_][-A-Za-z0-9_.]*$')
                                  message: must be the name of a network interface
                            routerID:
                              description: "VRRP's. Default: the address's last byte."
                              type: integer
                              minimum: 1
                              maximum: 255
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
                    backups:
                      default: Retain
                      description: Whether what it wrote to its repositories outlives the cluster.
                      type: string
                      enum:
                        - Retain
                        - Delete
            status:
              type: object
              properties:
                state:
                  description: "The machine's top state: Creating, Restoring, Running, Updating, Rebuilding, Paused, Failed, Deleting."
                  type: string
                step:
                  description: What it is doing or waiting for, in one line.
                  type: string
                observedGeneration:
                  description: The generation that this status speaks of.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                pause:
                  description: "While it is paused: `reconcile`, `maintenance` or `hibernate`."
                  type: string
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
                      - role
                      - ready
                    properties:
                      name:
                        type: string
                        description: The instance's name.
                      pod:
                        description: Its pod's name.
                        type: string
                      host:
                        description: Or its host's address.
                        type: string
                      role:
                        type: string
                        enum:
                          - primary
                          - replica
                          - unknown
                        description: "`unknown` while the database is not running there."
                      ready:
                        type: boolean
                        description: Whether it serves as the primary, or follows it.
                      lagBytes:
                        description: What it has yet to receive from the primary. Refreshed every 30 s.
                        type: number
                image:
                  description: The image that is used while `spec.image` is not set.
                  type: string
                defaults:
                  description: Those of the operator's `defaults` that are in force here.
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                dataID:
                  description: Changes whenever the data is replaced.
                  type: string
                firstReadyAt:
                  description: When creation ended.
                  type: string
                deadline:
                  description: The wait of the present step, if that has a time limit.
                  type: object
                  required:
                    - name
                    - since
                  properties:
                    name:
                      type: string
                      description: What it waits for.
                    since:
                      type: string
                      description: When the wait began.
                progress:
                  description: While anything is under way. With no progress for 5 minutes, it is `Stalled`.
                  type: object
                  required:
                    - at
                    - seen
                  properties:
                    at:
                      type: string
                      description: When it last came to something new.
                    seen:
                      type: array
                      description: Hashes of its latest steps, by which going round in a circle is told from progress.
                      items:
                        type: string
                certificate:
                  description: That of `tls.secretName` or `tls.issuerRef`.
                  type: object
                  properties:
                    version:
                      description: The spec that this speaks of.
                      type: string
                    problem:
                      description: Why it is not served, or was not renewed.
                      type: object
                      required:
                        - cause
                        - message
                      properties:
                        cause:
                          type: string
                          description: In one word.
                        message:
                          type: string
                          description: In a sentence.
                schedules:
                  description: When each schedule runs.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - key
                    properties:
                      name:
                        type: string
                        description: The schedule's name.
                      key:
                        type: string
                        description: A hash of its line and zone.
                      lastRunAt:
                        description: The last time that it was due, and was started.
                        type: string
                      nextRunAt:
                        description: The next. Unset while it is suspended.
                        type: string
                secretCopies:
                  description: The copies of published Secrets in other namespaces.
                  type: array
                  items:
                    type: object
                    required:
                      - namespace
                      - name
                    properties:
                      namespace:
                        type: string
                        description: Where it is.
                      name:
                        type: string
                        description: The Secret's name.
                      version:
                        description: That of the original, when it was last copied.
                        type: string
                      problem:
                        description: Why it is not there, or is not current.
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
                        description: Available, Ready, Reconciling, Stalled, Redundant, Archiving or PendingMaintenance.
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
                hosts:
                  description: The hosts that have passed their check.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - address
                      - sshPort
                      - credentialsSecret
                      - role
                      - diskBytes
                    properties:
                      name:
                        type: string
                        description: The member's name.
                      address:
                        type: string
                        description: Its address.
                      sshPort:
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                        description: sshd's port.
                      credentialsSecret:
                        type: string
                        description: The Secret that logs in there.
                      role:
                        type: string
                        enum:
                          - instance
                          - readReplica
                          - witness
                        description: As in the spec.
                      diskBytes:
                        type: number
                        description: The size of the file system of `dataPath`, to two digits.
                      leaving:
                        description: The spec no longer has it, and it is being removed.
                        type: boolean
                hostPort:
                  description: The last `port` that was found free on the hosts, and so is in force.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                hostWarning:
                  description: What the hosts cannot give, or what was left on them.
                  type: string
                roles:
                  description: The roles that Howdah manages.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - origin
                    properties:
                      name:
                        type: string
                        description: Its name.
                      origin:
                        type: string
                        enum:
                          - default
                          - manifest
                          - infrastructure
                          - team
                        description: What defines it.
                      problem:
                        description: Why it is not as defined.
                        type: string
                      secret:
                        description: The Secret that logs in as it.
                        type: string
                      connectionLimit:
                        description: The one that Howdah has set, and lifts when the spec has none.
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                databases:
                  description: The databases that Howdah manages.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - origin
                    properties:
                      name:
                        type: string
                        description: Its name.
                      origin:
                        type: string
                        enum:
                          - default
                          - manifest
                          - infrastructure
                          - team
                        description: What defines it.
                      problem:
                        description: Why it is not as defined.
                        type: string
                directoryProblem:
                  description: Why a team could not be looked up. Nobody is removed meanwhile.
                  type: string
                accessVersion:
                  description: The roles, databases and Secrets that were last applied.
                  type: string
                checks:
                  description: What each check for drift last went by, so that an operator that starts need not repeat it.
                  type: object
                  additionalProperties:
                    type: string
                monitoring:
                  description: While monitoring is on.
                  type: object
                  properties:
                    version:
                      description: The spec that this speaks of.
                      type: string
                    problem:
                      description: Why metrics are not read, or not scraped.
                      type: string
                    serviceMonitor:
                      description: Its name. Unset where Kubernetes does not have that kind.
                      type: string
                    failingQueries:
                      description: Of those that run on the primary, by a trial each minute.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - problem
                        properties:
                          name:
                            type: string
                            description: The query's name.
                          problem:
                            type: string
                            description: Why it gives no metrics.
                logTable:
                  description: The table of `logTables`, in the database `postgres`, once it is made.
                  type: string
                version:
                  description: The data's major version. It differs from the spec's until an upgrade is done.
                  type: integer
                  minimum: -9007199254740991
                  maximum: 9007199254740991
                runningImage:
                  description: The image that instances get. A new one is first asked for its version.
                  type: string
                refusedImage:
                  description: One that the spec names, and that has another major version.
                  type: object
                  required:
                    - version
                    - image
                    - generation
                  properties:
                    version:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: PostgreSQL's major version.
                    image:
                      type: string
                      description: An image that has it.
                    generation:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: That of the spec which named it. Any edit has it asked again.
                poolerImage:
                  description: The one that poolers have kept through an upgrade.
                  type: string
                formerImages:
                  description: Those of earlier versions, for their backups.
                  type: array
                  items:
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
                upgrade:
                  description: The major upgrade, or its revert, that is under way.
                  type: object
                  required:
                    - id
                    - stage
                    - from
                    - to
                    - instance
                    - generation
                  properties:
                    id:
                      type: string
                      description: Differs for each attempt.
                    stage:
                      type: string
                      enum:
                        - checking
                        - waiting
                        - stopping
                        - upgrading
                        - starting
                        - undoing
                        - returning
                        - finishing
                        - ending
                      description: Writes are stopped from `stopping` until `finishing`.
                    from:
                      type: object
                      required:
                        - version
                        - image
                        - systemID
                      description: The data as it was.
                      properties:
                        version:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          description: PostgreSQL's major version.
                        image:
                          type: string
                          description: An image that has it.
                        systemID:
                          type: string
                          description: Its system identifier.
                        stopped:
                          description: How it was stopped.
                          type: object
                          required:
                            - primary
                            - standbys
                            - lastRecord
                          properties:
                            primary:
                              type: string
                              description: The instance that was the primary.
                            standbys:
                              type: array
                              description: Its synchronous standbys.
                              items:
                                type: string
                            lastRecord:
                              type: string
                              description: The position of the checkpoint with which it shut down.
                        volumes:
                          description: The claims that hold it.
                          type: array
                          items:
                            type: string
                    to:
                      type: object
                      required:
                        - version
                        - image
                      description: What it is upgraded to.
                      properties:
                        version:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          description: PostgreSQL's major version.
                        image:
                          type: string
                          description: An image that has it.
                    dataID:
                      description: That of the data which was copied.
                      type: string
                    instance:
                      type: string
                      description: The instance that gets the upgraded volume.
                    generation:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: That of the new volumes.
                    task:
                      description: A hash of what the copy is checked against.
                      type: string
                    round:
                      description: Counts the checks that were asked for.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    heldUpSince:
                      description: When the cut-over began to wait, with the checks passed.
                      type: string
                    isRechecked:
                      description: The checks have run again after such a wait.
                      type: boolean
                    systemID:
                      description: The system identifier of the new data.
                      type: string
                    obstacles:
                      description: What is in the way. The checks run again until nothing is.
                      type: array
                      items:
                        type: string
                    warnings:
                      description: What does not carry over, or needs a look.
                      type: array
                      items:
                        type: string
                    failure:
                      description: Why it was given up.
                      type: string
                    isUnconverted:
                      description: It was given up before any data of the new version existed.
                      type: boolean
                    awaitsRecords:
                      description: Patroni's records of the old data are yet to be put back.
                      type: boolean
                    operation:
                      description: The UID of the operation that reverts it.
                      type: string
                failedUpgrade:
                  description: An upgrade that was given up or undone.
                  type: object
                  required:
                    - version
                    - message
                  properties:
                    version:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: The version that was wanted.
                    generation:
                      description: Any later edit tries again. Without it, only an edit of `version` does.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    message:
                      type: string
                      description: Why the cluster is not on that version.
                beforeUpgrade:
                  description: The data that a RevertUpgrade goes back to, until `upgrade.keepOldFor` has passed.
                  type: object
                  required:
                    - version
                    - image
                    - systemID
                    - upgradedAt
                  properties:
                    version:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: PostgreSQL's major version.
                    image:
                      type: string
                      description: An image that has it.
                    systemID:
                      type: string
                      description: Its system identifier.
                    stopped:
                      description: How it was stopped.
                      type: object
                      required:
                        - primary
                        - standbys
                        - lastRecord
                      properties:
                        primary:
                          type: string
                          description: The instance that was the primary.
                        standbys:
                          type: array
                          description: Its synchronous standbys.
                          items:
                            type: string
                        lastRecord:
                          type: string
                          description: The position of the checkpoint with which it shut down.
                    volumes:
                      description: The claims that hold it.
                      type: array
                      items:
                        type: string
                    upgradedAt:
                      type: string
                      description: When the new version took over.
                    warnings:
                      description: What did not carry over, or needs a look.
                      type: array
                      items:
                        type: string
                setAsideVolumes:
                  description: The claims of another version, which no instance uses.
                  type: array
                  items:
                    type: string
                lastRehearsal:
                  description: The result of the last drill that had a `version`.
                  type: object
                  required:
                    - operation
                    - phase
                    - message
                    - finishedAt
                    - durationSeconds
                  properties:
                    operation:
                      type: string
                      description: The UID of its operation.
                    phase:
                      type: string
                      enum:
                        - Succeeded
                        - Failed
                      description: How it ended.
                    message:
                      type: string
                      description: What it restored, or what was wrong.
                    finishedAt:
                      type: string
                      description: When it ended.
                    durationSeconds:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How long it took.
                    writesStopSeconds:
                      description: For how long an upgrade would stop writes.
                      type: number
                systemID:
                  description: PostgreSQL's system identifier.
                  type: string
                switchover:
                  description: The switchover that is under way.
                  type: object
                  required:
                    - to
                    - reason
                    - allSynchronous
                  properties:
                    from:
                      description: The primary before. A failover has none.
                      type: string
                    to:
                      type: string
                      description: The next primary.
                    reason:
                      type: string
                      description: Why.
                    operation:
                      description: The UID of the operation that asked for it.
                      type: string
                    startedAt:
                      description: When it was recorded.
                      type: string
                    allSynchronous:
                      type: boolean
                      description: Every standby is synchronous meanwhile, so that the next primary is.
                failedSwitchover:
                  description: The last that a change needed, if it was given up. It is tried again.
                  type: object
                  required:
                    - from
                    - generation
                    - message
                  properties:
                    from:
                      type: string
                      description: The primary that stayed.
                    generation:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: That of the spec which needs it.
                    message:
                      type: string
                      description: Why it was given up.
                slots:
                  description: Those of `replication.slots`, and removed ones until they are dropped.
                  type: array
                  items:
                    type: string
                replacedVolumes:
                  description: The UIDs of the claims that the last failed restore kept. They are deleted if its data starts after all.
                  type: array
                  items:
                    type: string
                divergedVolumes:
                  description: The claims of replicas with WAL that the primary lacks. Only an operation rebuilds these.
                  type: array
                  items:
                    type: string
                md5Roles:
                  description: Up to ten roles that no pooler can log in, since they have MD5 passwords.
                  type: array
                  items:
                    type: string
                settingsVersion:
                  description: The configuration that every running instance has loaded.
                  type: string
                lastBackupAt:
                  description: When the newest backup in any repository ended.
                  type: string
                repositories:
                  description: What each repository holds. Refreshed every 30 s.
                  type: array
                  items:
                    type: object
                    required:
                      - name
                      - key
                    properties:
                      name:
                        type: string
                        description: The repository's name.
                      key:
                        type: string
                        description: A hash of the settings that this entry speaks of.
                      problem:
                        description: Why WAL does not reach it.
                        type: object
                        required:
                          - cause
                          - message
                        properties:
                          cause:
                            type: string
                            description: In one word.
                          message:
                            type: string
                            description: In a sentence.
                      backlog:
                        description: The WAL that waits for it, once some has waited for 10 s.
                        type: object
                        required:
                          - segments
                          - bytes
                        properties:
                          segments:
                            type: integer
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                            description: How many segments wait.
                          bytes:
                            type: number
                            description: Their size.
                          diskFullAt:
                            description: When they would fill the primary's disk, at the rate of the last five minutes.
                            type: string
                      lastArchivedWAL:
                        description: The newest segment there.
                        type: string
                      recoverableFrom:
                        description: The earliest time of the newest unbroken stretch that can be restored.
                        type: string
                      recoverableTo:
                        description: "Its latest: every commit before it is archived."
                        type: string
                      gaps:
                        description: Stretches whose WAL is missing. No restore can cross one.
                        type: array
                        items:
                          type: object
                          properties:
                            from:
                              description: The archive is whole up to this time.
                              type: string
                            to:
                              description: When archiving went on. Unset while WAL is being dropped.
                              type: string
                      strayTimelines:
                        description: Timelines that a replica started when it was promoted by hand. No restore follows one unasked.
                        type: array
                        items:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                      needsFullBackup:
                        description: No backup leads to today's data, so one is being taken.
                        type: boolean
                      backupCount:
                        description: How many backups it holds.
                        type: integer
                        minimum: -9007199254740991
                        maximum: 9007199254740991
                      backups:
                        description: The newest 20, oldest first.
                        type: array
                        items:
                          type: object
                          required:
                            - id
                            - type
                            - startedAt
                            - finishedAt
                            - sizeBytes
                            - storedBytes
                          properties:
                            id:
                              type: string
                              description: What `backup` takes in a restore.
                            type:
                              type: string
                              description: "`full`, `differential`, `incremental` or `logical`."
                            startedAt:
                              type: string
                              description: When it began.
                            finishedAt:
                              type: string
                              description: When it ended.
                            sizeBytes:
                              type: number
                              description: The size of the data.
                            storedBytes:
                              type: number
                              description: What it added to the repository.
                            walFrom:
                              description: The first WAL segment that it needs.
                              type: string
                            walTo:
                              description: The last.
                              type: string
                            shape:
                              description: The cluster's `version`, `instances`, `resources` and `storage` then.
                              type: object
                              x-kubernetes-preserve-unknown-fields: true
                lastDrill:
                  description: The result of the last drill.
                  type: object
                  required:
                    - operation
                    - phase
                    - message
                    - finishedAt
                    - durationSeconds
                  properties:
                    operation:
                      type: string
                      description: The UID of its operation.
                    phase:
                      type: string
                      enum:
                        - Succeeded
                        - Failed
                      description: How it ended.
                    message:
                      type: string
                      description: What it restored, or what was wrong.
                    finishedAt:
                      type: string
                      description: When it ended.
                    durationSeconds:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: How long it took.
                drillFailed:
                  description: What the alert goes by. A drill with a query, a target or a chosen backup leaves it as it is.
                  type: boolean
                source:
                  description: Where the data came from, by `source`, `standby` or a restore in place.
                  type: object
                  required:
                    - phase
                    - message
                    - startedAt
                  properties:
                    phase:
                      type: string
                      enum:
                        - Running
                        - Succeeded
                        - Failed
                      description: How far it has come.
                    message:
                      type: string
                      description: Where the data came from, or why it did not.
                    cause:
                      description: Why it failed, in one word.
                      type: string
                    warnings:
                      description: What needs a look, such as a collation that differs.
                      type: array
                      items:
                        type: string
                    archive:
                      description: The archive that the data was restored from.
                      type: string
                    startedAt:
                      type: string
                      description: When the last attempt began.
                    finishedAt:
                      description: When it ended.
                      type: string
                    instance:
                      description: The instance whose volume is filled.
                      type: string
                    key:
                      description: A hash of the source.
                      type: string
                    copied:
                      description: The files have come over SSH.
                      type: boolean
                import:
                  description: An import that follows its source.
                  type: object
                  required:
                    - stage
                    - prefix
                  properties:
                    stage:
                      type: string
                      enum:
                        - copying
                        - following
                        - cuttingOver
                        - cleaningUp
                        - reversing
                        - ended
                      description: Applications can connect from `cleaningUp` on.
                    prefix:
                      type: string
                      description: The names of the slots, publications and subscriptions begin with it.
                    connectionSecret:
                      description: The last that the spec named, which the clean-up needs.
                      type: string
                    databases:
                      description: Refreshed every 10 s.
                      type: array
                      items:
                        type: object
                        required:
                          - name
                          - slot
                          - isStreaming
                        properties:
                          name:
                            type: string
                            description: Its name.
                          slot:
                            type: string
                            description: Its replication slot, on the side that sends.
                          isStreaming:
                            type: boolean
                            description: The side that receives is connected.
                          tables:
                            description: How many tables are followed.
                            type: integer
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          tablesCopied:
                            description: How many of those have had their first copy.
                            type: integer
                            minimum: -9007199254740991
                            maximum: 9007199254740991
                          lagBytes:
                            description: The WAL whose changes have yet to be applied.
                            type: number
                          heldBytes:
                            description: The WAL that the side which sends keeps for it.
                            type: number
                    schemaChanges:
                      description: The first 50 that the side which receives lacks.
                      type: array
                      items:
                        type: string
                    verifying:
                      description: How far the verification that is under way has come.
                      type: string
                    verification:
                      description: The result of the last verification.
                      type: object
                      required:
                        - finishedAt
                        - durationSeconds
                        - tables
                        - differing
                      properties:
                        finishedAt:
                          type: string
                          description: When it ended.
                        durationSeconds:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          description: How long it took.
                        tables:
                          type: integer
                          minimum: -9007199254740991
                          maximum: 9007199254740991
                          description: How many tables it compared.
                        differing:
                          type: array
                          description: The first 50 that differ.
                          items:
                            type: string
                    task:
                      description: The work for the last Cutover or Verify.
                      type: object
                      required:
                        - id
                        - phase
                        - message
                      properties:
                        id:
                          type: string
                          description: The UID of the operation.
                        phase:
                          type: string
                          enum:
                            - running
                            - succeeded
                            - failed
                          description: How far it has come.
                        message:
                          type: string
                          description: What it does, or how it ended.
                    reopenSQL:
                      description: Opens the source again. A cut-over gives it before it closes the source.
                      type: string
                    warnings:
                      description: What the end of the import could not do.
                      type: array
                      items:
                        type: string
                    problem:
                      description: What holds it up.
                      type: object
                      required:
                        - cause
                        - message
                      properties:
                        cause:
                          type: string
                          description: In one word.
                        message:
                          type: string
                          description: In a sentence.
                repositoryClaims:
                  description: Those of the repositories' claims that exist, and that the instances may therefore mount.
                  type: array
                  items:
                    type: string
                sourceVolumes:
                  description: The claims of other repositories that a restore or a drill has last read.
                  type: array
                  items:
                    type: object
                    required:
                      - instance
                      - claimName
                    properties:
                      instance:
                        type: string
                        description: The instance or the scratch pod that reads it.
                      for:
                        description: The UID of the operation that a scratch pod works for.
                        type: string
                      claimName:
                        type: string
                        description: The claim.
                restore:
                  description: The restore in place that is under way.
                  type: object
                  required:
                    - operation
                    - stage
                    - instance
                    - generation
                  properties:
                    operation:
                      type: string
                      description: The UID of its operation.
                    stage:
                      type: string
                      enum:
                        - filling
                        - stopping
                        - finishing
                        - swapping
                        - starting
                        - ending
                      description: Until `swapping`, the old data can still be gone back to.
                    instance:
                      type: string
                      description: The instance that gets the restored volume.
                    generation:
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                      description: That of the new volumes.
                    timeline:
                      description: The highest that the old data has been on.
                      type: integer
                      minimum: -9007199254740991
                      maximum: 9007199254740991
                    wasServing:
                      description: The old data had a primary when the restore began, or when it was stopped.
                      type: boolean
                    releasesLock:
                      description: Its image lets go of the lock after any clean stop, however slow.
                      type: boolean
                    otherVersion:
                      description: The backup's, if that is not the cluster's.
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
                    failure:
                      description: Why it was given up.
                      type: string
                standby:
                  description: How a standby cluster keeps up. Refreshed every 10 to 15 s.
                  type: object
                  required:
                    - streaming
                    - replayedLSN
                  properties:
                    streaming:
                      type: boolean
                      description: Whether it streams. Otherwise it reads the archive.
                    lagBytes:
                      description: WAL that the primary, or else the archive, has and it has not replayed.
                      type: number
                    replayedLSN:
                      type: string
                      description: How far it has replayed.
                    replayedCommitAt:
                      description: When the last commit that it has replayed was made.
                      type: string
                    problem:
                      description: What keeps it from following.
                      type: object
                      required:
                        - cause
                        - message
                      properties:
                        cause:
                          type: string
                          description: In one word.
                        message:
                          type: string
                          description: In a sentence.
                purge:
                  description: "While it is being deleted: what became of its backups."
                  type: string
              default:
                observedGeneration: -1
          x-kubernetes-validations:
            - rule: size(self.metadata.name) <= 40
              message: "metadata.name is too long: it may have 40 characters, which leaves room for the names of its children"
            - rule: self.metadata.name.matches('^[a-z][-a-z0-9]*$')
              message: metadata.name must start with a letter and have no dots, as the name of a Service must
            - rule: "!has(self.spec.readReplicas) || self.spec.readReplicas.all(group, size(self.metadata.name) + size(group.name) <= 47)"
              fieldPath: .spec.readReplicas
              message: a group's name and the cluster's may have 47 characters together
            - rule: self.spec.version >= oldSelf.spec.version || !has(oldSelf.status) || !has(oldSelf.status.version) || self.spec.version >= oldSelf.status.version
              fieldPath: .spec.version
              message: version cannot be lower than the data's, which status.version gives. After an upgrade, a RevertUpgrade operation goes back
            - rule: self.spec.version == oldSelf.spec.version || !has(oldSelf.status) || !has(oldSelf.status.systemID) || has(oldSelf.status.version)
              fieldPath: .spec.version
              message: version cannot be changed until the operator has written status.version, which it does unless the cluster is paused
            - rule: self.spec.initdb == oldSelf.spec.initdb || !has(oldSelf.status) || !has(oldSelf.status.dataID)
              fieldPath: .spec.initdb
              message: initdb is fixed once the cluster has data
            - rule: "!has(oldSelf.spec.standby) || !oldSelf.spec.standby.enabled || !has(self.spec.standby) || self.spec.standby.enabled || (has(oldSelf.status) && has(oldSelf.status.dataID))"
              fieldPath: .spec.standby
              message: "a standby cluster that has no data yet cannot be promoted: wait until it is Available, or make a new cluster with source.restore"
