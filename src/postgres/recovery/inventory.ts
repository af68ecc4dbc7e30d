import { type DatabaseAt, rowsOf } from './database.ts';
import { RELATION_COLUMNS, RELATIONS, type Relation } from './table-names.ts';

// What the scratch copy has of some tables, and what dropping them with CASCADE would take.

export interface Table extends Relation {
  isUnlogged: boolean;
}

/** Ties a table to a parent that is not being recovered. */
export interface Parent {
  table: string;
  parent: string;
  /** Unset for plain inheritance. */
  bound: string | null;
}

export interface ForeignKey {
  name: string;
  table: string;
  definition: string;
  isOfPartitioned: boolean;
  isValid: boolean;
}

export interface View extends Relation {
  reads: string[];
}

/** A column of another table, which refers to one that a sequence numbers. */
export interface Referrer {
  sequence: string;
  table: string;
  column: string;
}

export interface Schema {
  name: string;
  /** With its owner and its grants. */
  creation: string;
}

export interface Privileges {
  relation: string;
  /** Each as `SELECT reader`. */
  granted: string[];
}

export interface Described {
  what: string;
  definition: string | null;
}

export interface Inventory {
  /** With their partitions, and the tables that inherit from them. */
  tables: Table[];
  parents: Parent[];
  foreignKeys: ForeignKey[];
  /** Each comes after those that it reads. */
  views: View[];
  /** pg_dump leaves them out of a table's dump. */
  statistics: { what: string; sql: string }[];
  schemas: Schema[];
  referrers: Referrer[];
  others: Described[];
}

const listOf = (relations: Relation[]): string => `'{${relations.map(({ oid }) => Number(oid)).join()}}'::oid[]`;

const family = (roots: string): string => `
  WITH RECURSIVE family (oid) AS (
    SELECT unnest(${roots}) UNION SELECT inhrelid FROM family JOIN pg_inherits ON inhparent = family.oid)
  SELECT ${RELATION_COLUMNS}, relpersistence = 'u' AND relkind = 'r' AS "isUnlogged"
  FROM ${RELATIONS} JOIN family ON family.oid = pg_class.oid ORDER BY pg_class.oid`;

const parents = (tables: string): string => `
  SELECT inhrelid::regclass AS "table", inhparent::regclass AS parent, pg_get_expr(relpartbound, inhrelid) AS bound
  FROM pg_inherits JOIN pg_class ON oid = inhrelid WHERE inhrelid = ANY (${tables}) AND inhparent <> ALL (${tables})`;

/** One that leads to a partitioned table goes with any of its partitions. */
const foreignKeys = (tables: string): string => `
  WITH concerned AS (SELECT each FROM unnest(${tables}) each
    UNION SELECT relid FROM unnest(${tables}) each, pg_partition_ancestors(each))
  SELECT quote_ident(conname) AS name, conrelid::regclass AS "table", pg_get_constraintdef(key.oid) AS definition,
    relkind = 'p' AS "isOfPartitioned", convalidated AS "isValid"
  FROM pg_constraint key JOIN pg_class ON pg_class.oid = conrelid
  WHERE contype = 'f' AND conparentid = 0 AND (conrelid IN (TABLE concerned) OR confrelid IN (TABLE concerned))
  ORDER BY relkind <> 'p', key.oid`;

/** A view depends on a table through its rule. */
const taken = (tables: string): string => `
  WITH RECURSIVE taken (classid, objid, objsubid) AS (
    SELECT 'pg_class'::regclass::oid, unnest(${tables}), 0
    UNION
    SELECT next.* FROM taken, LATERAL (
      SELECT classid, objid, objsubid FROM pg_depend
      WHERE refclassid = taken.classid AND refobjid = taken.objid AND taken.objsubid IN (0, refobjsubid)
      UNION ALL
      SELECT 'pg_class'::regclass, ev_class, 0 FROM pg_rewrite
      WHERE taken.classid = 'pg_rewrite'::regclass AND oid = taken.objid AND rulename = '_RETURN') next)`;

const views = (tables: string): string => `${taken(tables)}
  SELECT ${RELATION_COLUMNS}, ARRAY(SELECT DISTINCT refobjid FROM pg_rewrite JOIN pg_depend
      ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid AND refclassid = 'pg_class'::regclass
      WHERE ev_class = pg_class.oid) AS reads
  FROM ${RELATIONS} JOIN taken ON classid = 'pg_class'::regclass AND objid = pg_class.oid AND objsubid = 0
  WHERE relkind IN ('v', 'm') ORDER BY pg_class.oid`;

/** What is no part of those tables and views, and no foreign key. */
const others = (tables: string, relations: string): string => `${taken(tables)}
  SELECT pg_describe_object(classid, objid, objsubid) AS what, CASE classid
    WHEN 'pg_proc'::regclass THEN (SELECT pg_get_functiondef(oid) FROM pg_proc WHERE oid = objid AND prokind <> 'a')
    WHEN 'pg_trigger'::regclass THEN pg_get_triggerdef(objid)
    WHEN 'pg_rewrite'::regclass THEN pg_get_ruledef(objid)
    WHEN 'pg_attrdef'::regclass THEN (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE oid = objid)
    WHEN 'pg_policy'::regclass THEN (SELECT concat_ws(' WITH CHECK ', pg_get_expr(polqual, polrelid),
      pg_get_expr(polwithcheck, polrelid)) FROM pg_policy WHERE oid = objid) END AS definition
  FROM taken
  WHERE NOT (classid = 'pg_class'::regclass AND objid = ANY (${relations}))
    AND NOT (classid = 'pg_constraint'::regclass AND objid IN (SELECT oid FROM pg_constraint WHERE contype = 'f'))
    AND (classid = 'pg_publication_rel'::regclass OR NOT EXISTS (
      SELECT FROM pg_depend part JOIN taken whole
        ON (whole.classid, whole.objid, whole.objsubid) = (part.refclassid, part.refobjid, 0)
      WHERE (part.classid, part.objid) = (taken.classid, taken.objid) AND deptype IN ('a', 'i', 'P', 'S')))
  ORDER BY what`;

const statistics = (relations: string): string => `
  SELECT 'the statistics ' || name AS what,
    format('%s; ALTER STATISTICS %s OWNER TO %s', pg_get_statisticsobjdef(oid), name, stxowner::regrole) AS sql
  FROM pg_statistic_ext, format('%s.%I', stxnamespace::regnamespace, stxname) name WHERE stxrelid = ANY (${relations})`;

const schemas = (relations: string): string => `
  SELECT nspname AS name, concat_ws('; ', format('CREATE SCHEMA %I AUTHORIZATION %s', nspname, nspowner::regrole), (
    SELECT string_agg(format('GRANT %s ON SCHEMA %I TO %s%s', privilege_type, nspname,
      CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
      CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END), '; ') FROM aclexplode(nspacl))) AS creation
  FROM pg_namespace WHERE oid IN (SELECT relnamespace FROM pg_class WHERE oid = ANY (${relations})) ORDER BY name`;

const OWNED_SEQUENCES = `pg_sequence JOIN pg_depend
  ON (classid, objid, refclassid) = ('pg_class'::regclass, seqrelid, 'pg_class'::regclass) AND deptype IN ('a', 'i')`;

const referrers = (tables: string): string => `
  SELECT DISTINCT seqrelid::regclass AS sequence, conrelid::regclass AS "table", quote_ident(attname) AS "column"
  FROM ${OWNED_SEQUENCES}
  JOIN pg_constraint ON confrelid = refobjid AND conparentid = 0
  JOIN pg_attribute ON attrelid = conrelid AND attnum = conkey[array_position(confkey, refobjsubid::smallint)]
  WHERE refobjid = ANY (${tables}) AND conrelid <> ALL (${tables}) AND seqincrement > 0`;

/** Of these and their sequences, by the names that they have now. */
export const privilegesOf = (scratch: DatabaseAt, relations: Relation[]): Promise<Privileges[]> =>
  rowsOf(
    scratch,
    `SELECT oid::regclass AS relation, ARRAY(SELECT privilege_type || ' ' || grantee::regrole
       FROM aclexplode(coalesce(relacl, acldefault(CASE relkind WHEN 'S' THEN 's' ELSE 'r' END::"char", relowner)))) AS granted
     FROM pg_class WHERE oid = ANY (${listOf(relations)})
       OR oid IN (SELECT seqrelid FROM ${OWNED_SEQUENCES} WHERE refobjid = ANY (${listOf(relations)}))`,
  );

function inReadingOrder(all: View[]): View[] {
  const [seen, ordered] = [new Set<View>(), [] as View[]];
  const visit = (view: View): void => {
    if (seen.has(view)) return;
    seen.add(view);
    for (const read of all) if (view.reads.includes(read.oid)) visit(read);
    ordered.push(view);
  };
  all.forEach(visit);
  return ordered;
}

export async function takeInventory(scratch: DatabaseAt, roots: Relation[]): Promise<Inventory> {
  const tables = await rowsOf<Table>(scratch, family(listOf(roots)));
  const listed = listOf(tables);
  const found = inReadingOrder(await rowsOf<View>(scratch, views(listed)));
  const relations = listOf([...tables, ...found]);
  return {
    tables,
    views: found,
    parents: await rowsOf(scratch, parents(listed)),
    foreignKeys: await rowsOf(scratch, foreignKeys(listed)),
    statistics: await rowsOf(scratch, statistics(relations)),
    schemas: await rowsOf(scratch, schemas(relations)),
    referrers: await rowsOf(scratch, referrers(listed)),
    others: await rowsOf(scratch, others(listed, relations)),
  };
}
