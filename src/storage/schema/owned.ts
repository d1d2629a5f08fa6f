export const DELETED = 'muster: deleted';

/** Triggers that refuse any write which would give a row of this table to a deleted agent. */
export function refuseDeletedAgents(table: string, column = 'agentId'): string {
  const refuse = `WHEN EXISTS (SELECT 1 FROM tombstones WHERE id = NEW.${column})
    BEGIN SELECT RAISE(ABORT, '${DELETED}'); END;`;
  return `
CREATE TRIGGER ${table}_${column}_inserted BEFORE INSERT ON ${table} ${refuse}
CREATE TRIGGER ${table}_${column}_updated BEFORE UPDATE OF ${column} ON ${table} ${refuse}`;
}

export const tombstonesSchema = `
CREATE TABLE tombstones (id TEXT PRIMARY KEY, deletedAt TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER tombstones_stay BEFORE DELETE ON tombstones BEGIN SELECT RAISE(ABORT, '${DELETED}'); END;
CREATE TRIGGER tombstones_keep BEFORE UPDATE ON tombstones BEGIN SELECT RAISE(ABORT, '${DELETED}'); END;
`;
