/** A condition on `pg_replication_slots`. One that was invalidated may still be in use, and not show as `lost`. */
export const IS_LOST =
  "(wal_status IS NOT DISTINCT FROM 'lost' OR to_jsonb(pg_replication_slots) ->> 'invalidation_reason' IS NOT NULL)";
