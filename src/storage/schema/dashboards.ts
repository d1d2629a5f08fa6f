import { refuseDeletedAgents } from './owned';

export const dashboardsSchema = `
CREATE TABLE datasets (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  name TEXT NOT NULL,
  columns TEXT NOT NULL,
  file TEXT NOT NULL,
  bytes INTEGER NOT NULL,
  rowCount INTEGER NOT NULL,
  revision INTEGER NOT NULL,
  updatedAt TEXT NOT NULL,
  UNIQUE (agentId, name)
) STRICT;
${refuseDeletedAgents('datasets')}

CREATE TABLE discarded_rows (file TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TRIGGER deleted_datasets_discard AFTER DELETE ON datasets
  BEGIN INSERT INTO discarded_rows VALUES (OLD.file); END;
CREATE TRIGGER replaced_datasets_discard AFTER UPDATE OF file ON datasets WHEN OLD.file <> NEW.file
  BEGIN INSERT INTO discarded_rows VALUES (OLD.file); END;

CREATE TABLE widgets (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  datasetId TEXT NOT NULL REFERENCES datasets (id) ON DELETE CASCADE,
  title TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('number', 'table', 'line', 'bar')),
  x TEXT,
  columns TEXT NOT NULL,
  aggregate TEXT NOT NULL,
  UNIQUE (agentId, title)
) STRICT;
CREATE INDEX widgets_by_dataset ON widgets (datasetId);
${refuseDeletedAgents('widgets')}
`;
