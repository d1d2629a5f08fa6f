import { refuseDeletedAgents } from './owned';

export const agentsSchema = `
CREATE TABLE gateway (
  id TEXT PRIMARY KEY CHECK (id = 'gateway'),
  port INTEGER NOT NULL
) STRICT;

CREATE TABLE clis (
  id TEXT PRIMARY KEY,
  stamp TEXT NOT NULL,
  version TEXT NOT NULL
) STRICT;

CREATE TABLE agents (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  request TEXT NOT NULL,
  name TEXT NOT NULL,
  searchText TEXT NOT NULL,
  profile TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('active', 'restorable', 'archived')),
  acceptsPrompts INTEGER NOT NULL,
  queueHeld INTEGER NOT NULL DEFAULT 0,
  unread INTEGER NOT NULL DEFAULT 0,
  fenced INTEGER NOT NULL DEFAULT 0,
  codingProfile TEXT,
  codingInstructions TEXT NOT NULL DEFAULT '',
  home TEXT NOT NULL,
  project TEXT NOT NULL,
  baseCwd TEXT NOT NULL,
  cwd TEXT NOT NULL,
  worktreeId TEXT REFERENCES worktrees (id),
  worktreeGone INTEGER NOT NULL DEFAULT 0,
  awaitsWorktree INTEGER NOT NULL DEFAULT 0,
  worktreePlan TEXT,
  tidying TEXT CHECK (tidying IN ('due', 'removing')),
  lastTurnInWorktree TEXT,
  sessionId TEXT,
  sessionProvider TEXT,
  sessionSpoken INTEGER NOT NULL DEFAULT 0,
  transcript TEXT,
  lastTurnId TEXT,
  inputTokens INTEGER NOT NULL DEFAULT 0,
  outputTokens INTEGER NOT NULL DEFAULT 0,
  cost REAL,
  createdAt TEXT NOT NULL,
  closedAt TEXT,
  closedOrder INTEGER UNIQUE,
  CHECK ((state = 'archived') = (closedOrder IS NOT NULL))
) STRICT;
CREATE INDEX agents_by_state ON agents (state, seq);
CREATE INDEX agents_by_worktree ON agents (worktreeId);
CREATE INDEX agents_by_folder ON agents (baseCwd);
CREATE INDEX agents_by_name ON agents (name COLLATE NOCASE);
CREATE INDEX archive ON agents (closedOrder, project, searchText);
CREATE INDEX untidied_agents ON agents (id) WHERE tidying IS NOT NULL;
CREATE INDEX agents_by_session ON agents (sessionId);
${refuseDeletedAgents('agents', 'id')}

CREATE TABLE runs (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  profile TEXT NOT NULL,
  provider TEXT NOT NULL,
  delivery TEXT NOT NULL CHECK (delivery IN ('bridge', 'keyboard', 'none')),
  tokenHash TEXT UNIQUE,
  port INTEGER NOT NULL,
  pid INTEGER,
  processStart TEXT,
  windowId TEXT NOT NULL,
  workspace TEXT NOT NULL,
  status TEXT NOT NULL CHECK (status IN ('starting', 'idle', 'working', 'waiting', 'unknown', 'stopped')),
  detail TEXT,
  awaitedSession TEXT,
  resume TEXT NOT NULL CHECK (resume IN ('none', 'awaited', 'confirmed', 'unconfirmed', 'differs')),
  lastEvent INTEGER NOT NULL DEFAULT 0,
  ending TEXT CHECK (ending IN ('goodbye', 'close', 'abort')),
  terminal TEXT CHECK (terminal IN ('closing', 'closed')),
  misplaced INTEGER NOT NULL DEFAULT 0,
  link TEXT NOT NULL DEFAULT '{}',
  startedAt TEXT NOT NULL,
  endedAt TEXT,
  CHECK ((endedAt IS NULL) = (tokenHash IS NOT NULL))
) STRICT;
CREATE INDEX runs_by_agent ON runs (agentId);
CREATE UNIQUE INDEX one_live_run_per_agent ON runs (agentId) WHERE endedAt IS NULL;
CREATE TRIGGER runs_stay_behind AFTER UPDATE OF worktreeId ON agents WHEN NEW.worktreeId IS NOT NULL
BEGIN UPDATE runs SET misplaced = 1 WHERE agentId = NEW.id AND endedAt IS NULL; END;
${refuseDeletedAgents('runs')}
`;
