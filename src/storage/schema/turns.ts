export const turnsSchema = `
CREATE TABLE turns (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  request TEXT,
  source TEXT NOT NULL,
  text TEXT NOT NULL,
  state TEXT NOT NULL
    CHECK (state IN ('queued', 'running', 'steering', 'completed', 'failed', 'cancelled', 'interrupted')),
  steer INTEGER NOT NULL DEFAULT 0,
  priority INTEGER NOT NULL DEFAULT 0,
  progress TEXT CHECK (progress IN ('sent', 'staged', 'pressed', 'entered')),
  attempts INTEGER NOT NULL DEFAULT 0,
  stopRequested INTEGER NOT NULL DEFAULT 0,
  stopSent INTEGER NOT NULL DEFAULT 0,
  reply TEXT,
  error TEXT,
  createdAt TEXT NOT NULL,
  endedAt TEXT,
  CHECK ((state IN ('queued', 'running', 'steering')) = (endedAt IS NULL))
) STRICT;
CREATE INDEX turns_by_agent ON turns (agentId, seq);
CREATE INDEX turns_by_state ON turns (agentId, state, priority DESC, seq);

CREATE TABLE approvals (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT REFERENCES agents (id) ON DELETE CASCADE,
  askerId TEXT NOT NULL,
  requestId TEXT NOT NULL,
  tool TEXT NOT NULL,
  detail TEXT NOT NULL,
  answerable INTEGER NOT NULL,
  allow INTEGER,
  createdAt TEXT NOT NULL,
  endedAt TEXT
) STRICT;
CREATE INDEX approvals_by_agent ON approvals (agentId);
CREATE UNIQUE INDEX open_approvals ON approvals (askerId, requestId) WHERE endedAt IS NULL;
`;
