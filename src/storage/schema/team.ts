import { refuseDeletedAgents } from './owned';

export const teamSchema = `
CREATE TABLE delegations (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  request TEXT NOT NULL,
  fromId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  toId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  turnId TEXT NOT NULL UNIQUE,
  state TEXT NOT NULL CHECK (state IN ('outstanding', 'answered', 'failed', 'cancelled')),
  createdAt TEXT NOT NULL,
  CHECK (fromId <> toId)
) STRICT;
CREATE INDEX delegations_by_sender ON delegations (fromId, state);
CREATE INDEX delegations_by_receiver ON delegations (toId, state);
${refuseDeletedAgents('delegations', 'fromId')}
${refuseDeletedAgents('delegations', 'toId')}

CREATE TABLE consents (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  fromId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  toId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  pair TEXT NOT NULL UNIQUE,
  profiles TEXT NOT NULL,
  allow INTEGER
) STRICT;
CREATE INDEX consents_by_sender ON consents (fromId);
CREATE INDEX consents_by_receiver ON consents (toId);
CREATE INDEX open_consents ON consents (seq) WHERE allow IS NULL;
${refuseDeletedAgents('consents', 'fromId')}
${refuseDeletedAgents('consents', 'toId')}

CREATE TABLE notifications (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  kind TEXT NOT NULL,
  text TEXT NOT NULL,
  createdAt TEXT NOT NULL,
  dismissed INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX notifications_by_agent ON notifications (agentId, dismissed);
CREATE INDEX open_notifications ON notifications (seq) WHERE dismissed = 0;
${refuseDeletedAgents('notifications')}
`;
