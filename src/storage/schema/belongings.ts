import { refuseDeletedAgents } from './owned';

export const belongingsSchema = `
CREATE TABLE soul_changes (
  id TEXT PRIMARY KEY,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  revision INTEGER NOT NULL,
  text TEXT NOT NULL,
  author TEXT NOT NULL CHECK (author IN ('user', 'agent', 'file')),
  reason TEXT NOT NULL,
  createdAt TEXT NOT NULL,
  UNIQUE (agentId, revision)
) STRICT;
${refuseDeletedAgents('soul_changes')}

CREATE TABLE files (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  kind TEXT NOT NULL CHECK (kind IN ('attachment', 'artifact')),
  name TEXT NOT NULL,
  path TEXT NOT NULL,
  size INTEGER NOT NULL,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX files_by_agent ON files (agentId, seq);
${refuseDeletedAgents('files')}
`;
