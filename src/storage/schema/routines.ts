import { refuseDeletedAgents } from './owned';

export const routinesSchema = `
CREATE TABLE automations (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  request TEXT NOT NULL,
  prompt TEXT NOT NULL,
  schedule TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('proposed', 'active', 'paused', 'done')),
  author TEXT NOT NULL CHECK (author IN ('user', 'agent')),
  notificationId TEXT,
  dueAt INTEGER,
  turnId TEXT,
  lastFiredAt TEXT,
  createdAt TEXT NOT NULL,
  CHECK ((state = 'active') = (dueAt IS NOT NULL))
) STRICT;
CREATE INDEX automations_by_agent ON automations (agentId, seq);
CREATE INDEX automations_by_time ON automations (dueAt) WHERE dueAt IS NOT NULL;
${refuseDeletedAgents('automations')}

CREATE TABLE reflection_plans (
  agentId TEXT PRIMARY KEY REFERENCES agents (id) ON DELETE CASCADE,
  cadence TEXT NOT NULL CHECK (cadence IN ('hourly', 'sixHourly', 'daily')),
  dueAt INTEGER NOT NULL,
  reviewedSeq INTEGER NOT NULL
) STRICT;
${refuseDeletedAgents('reflection_plans')}

CREATE TABLE reflections (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  state TEXT NOT NULL CHECK (state IN ('running', 'done', 'undone')),
  memoryChanged INTEGER NOT NULL DEFAULT 0,
  soulChanged INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX reflections_by_agent ON reflections (agentId, seq);
CREATE INDEX running_reflections ON reflections (seq) WHERE state = 'running';
${refuseDeletedAgents('reflections')}
`;
