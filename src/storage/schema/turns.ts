import { refuseDeletedAgents } from './owned';

export const turnsSchema = `
CREATE TABLE turns (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL REFERENCES agents (id) ON DELETE CASCADE,
  request TEXT,
  source TEXT NOT NULL,
  senderId TEXT,
  senderName TEXT,
  hops INTEGER NOT NULL DEFAULT 0,
  consentId TEXT REFERENCES consents (id) ON DELETE CASCADE,
  text TEXT NOT NULL,
  attachments TEXT,
  state TEXT NOT NULL
    CHECK (state IN ('queued', 'running', 'steering', 'completed', 'failed', 'cancelled', 'interrupted')),
  steer INTEGER NOT NULL DEFAULT 0,
  priority INTEGER NOT NULL DEFAULT 0,
  progress TEXT CHECK (progress IN ('sent', 'staged', 'pressed', 'entered')),
  attempts INTEGER NOT NULL DEFAULT 0,
  stopRequested INTEGER NOT NULL DEFAULT 0,
  stopSent INTEGER NOT NULL DEFAULT 0,
  corrected INTEGER NOT NULL DEFAULT 0,
  cutOff INTEGER NOT NULL DEFAULT 0,
  snapshot TEXT CHECK (snapshot IN ('before', 'after')),
  withdrawnReason TEXT,
  withdrawnAt TEXT,
  reply TEXT,
  error TEXT,
  createdAt TEXT NOT NULL,
  endedAt TEXT,
  CHECK ((state IN ('queued', 'running', 'steering')) = (endedAt IS NULL))
) STRICT;
CREATE INDEX turns_by_agent ON turns (agentId, seq);
CREATE INDEX turns_by_state ON turns (agentId, state, priority DESC, seq);
CREATE INDEX turns_by_consent ON turns (consentId) WHERE consentId IS NOT NULL;
CREATE INDEX turns_between_checkpoints ON turns (agentId) WHERE snapshot = 'before';
CREATE INDEX withdrawn_turns ON turns (agentId) WHERE withdrawnAt IS NOT NULL;
CREATE TRIGGER requeued_turns_start_afresh AFTER UPDATE OF state ON turns WHEN NEW.state = 'queued'
BEGIN UPDATE turns SET snapshot = NULL WHERE id = NEW.id; END;
CREATE TRIGGER notices_stay_first AFTER UPDATE OF priority ON turns WHEN NEW.source <> 'muster'
BEGIN
  UPDATE turns SET priority = max(priority, NEW.priority)
  WHERE agentId = NEW.agentId AND state = 'queued' AND source = 'muster';
END;
${refuseDeletedAgents('turns')}

CREATE VIRTUAL TABLE turn_words USING fts4 (words, matchinfo=fts3, order=DESC);
CREATE TRIGGER turns_leave_search AFTER DELETE ON turns BEGIN DELETE FROM turn_words WHERE docid = OLD.seq; END;

CREATE TABLE approvals (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT REFERENCES agents (id) ON DELETE CASCADE,
  askerId TEXT NOT NULL,
  jobId TEXT,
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
${refuseDeletedAgents('approvals')}
`;
