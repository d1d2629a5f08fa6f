import { refuseDeletedAgents } from './owned';

export const jobsSchema = `
CREATE TABLE jobs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT REFERENCES agents (id) ON DELETE CASCADE,
  request TEXT,
  prompt TEXT NOT NULL,
  instructions TEXT NOT NULL,
  profile TEXT NOT NULL,
  provider TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN
    ('queued', 'starting', 'running', 'blocked', 'review', 'completed', 'failed', 'uncertain', 'cancelled')),
  folder TEXT NOT NULL,
  cwd TEXT NOT NULL,
  isolate INTEGER NOT NULL,
  worktreeId TEXT REFERENCES worktrees (id),
  hops INTEGER NOT NULL DEFAULT 0,
  launches INTEGER NOT NULL DEFAULT 0,
  tokenHash TEXT UNIQUE,
  port INTEGER,
  pid INTEGER,
  processStart TEXT,
  runnerPid INTEGER,
  runnerStart TEXT,
  stopRequested INTEGER NOT NULL DEFAULT 0,
  sessionId TEXT,
  reply TEXT,
  error TEXT,
  inputTokens INTEGER NOT NULL DEFAULT 0,
  outputTokens INTEGER NOT NULL DEFAULT 0,
  cost REAL,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX jobs_by_agent ON jobs (agentId, seq);
CREATE INDEX jobs_by_state ON jobs (state, seq);
CREATE INDEX jobs_by_worktree ON jobs (worktreeId);
${refuseDeletedAgents('jobs')}

CREATE TABLE job_entries (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  jobId TEXT NOT NULL REFERENCES jobs (id) ON DELETE CASCADE,
  agentId TEXT REFERENCES agents (id) ON DELETE CASCADE,
  state TEXT,
  text TEXT NOT NULL,
  pending INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX job_entries_by_job ON job_entries (jobId, seq);
CREATE INDEX job_entries_by_agent ON job_entries (agentId);
${refuseDeletedAgents('job_entries')}
`;
