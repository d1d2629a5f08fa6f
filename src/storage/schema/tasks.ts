export const tasksSchema = `
CREATE TABLE tasks (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  request TEXT,
  title TEXT NOT NULL,
  cwd TEXT NOT NULL,
  project TEXT NOT NULL,
  folder TEXT NOT NULL,
  profile TEXT NOT NULL,
  workerProfiles TEXT NOT NULL,
  limits TEXT NOT NULL,
  state TEXT NOT NULL CHECK (state IN ('running', 'paused', 'done', 'stalled')),
  stall TEXT CHECK ((state = 'stalled') = (stall IS NOT NULL)),
  error TEXT,
  rounds INTEGER NOT NULL DEFAULT 0,
  lastRound INTEGER NOT NULL DEFAULT 0,
  deadline INTEGER NOT NULL DEFAULT 0,
  inputTokens INTEGER NOT NULL DEFAULT 0,
  outputTokens INTEGER NOT NULL DEFAULT 0,
  cost REAL,
  createdAt TEXT NOT NULL
) STRICT;
CREATE INDEX tasks_by_state ON tasks (state);

CREATE TABLE task_sources (
  taskId TEXT NOT NULL REFERENCES tasks (id),
  sourceId TEXT NOT NULL REFERENCES tasks (id),
  PRIMARY KEY (taskId, sourceId)
) STRICT, WITHOUT ROWID;
CREATE INDEX task_heirs ON task_sources (sourceId);

CREATE TABLE nodes (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  id TEXT NOT NULL,
  kind TEXT NOT NULL CHECK (kind IN ('goal', 'intent', 'fact', 'finding', 'hint', 'digest')),
  text TEXT NOT NULL,
  origin INTEGER NOT NULL DEFAULT 0,
  warmRound INTEGER NOT NULL DEFAULT 0,
  folded INTEGER NOT NULL DEFAULT 0,
  withdrawnReason TEXT,
  withdrawnAt TEXT,
  state TEXT CHECK ((kind = 'intent') = (state IS NOT NULL)),
  reason TEXT,
  profile TEXT,
  changesFiles INTEGER NOT NULL DEFAULT 0,
  held INTEGER NOT NULL DEFAULT 0,
  unfounded INTEGER NOT NULL DEFAULT 0,
  jobId TEXT,
  fence TEXT,
  UNIQUE (id, taskId),
  CHECK ((withdrawnReason IS NULL) = (withdrawnAt IS NULL)),
  CHECK (kind <> 'intent' OR (state = 'retracted') = (withdrawnAt IS NOT NULL))
) STRICT;
CREATE INDEX nodes_by_kind ON nodes (taskId, kind);
CREATE INDEX unfolded_nodes ON nodes (taskId, kind) WHERE folded = 0;
CREATE INDEX withdrawn_nodes ON nodes (taskId) WHERE withdrawnAt IS NOT NULL;
CREATE INDEX unfounded_nodes ON nodes (taskId) WHERE unfounded = 1 AND withdrawnAt IS NULL;
CREATE INDEX nodes_by_state ON nodes (taskId, state) WHERE state IS NOT NULL;
CREATE INDEX fenced_nodes ON nodes (taskId) WHERE fence IS NOT NULL;

CREATE TABLE removed_workers (
  id TEXT NOT NULL,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  PRIMARY KEY (id, taskId)
) STRICT, WITHOUT ROWID;

CREATE TABLE edges (
  seq INTEGER PRIMARY KEY,
  taskId TEXT NOT NULL,
  source INTEGER NOT NULL REFERENCES nodes (seq) ON DELETE CASCADE,
  target INTEGER NOT NULL REFERENCES nodes (seq) ON DELETE CASCADE,
  kind TEXT NOT NULL CHECK (kind IN ('spawns', 'derived_from', 'yields', 'proves', 'covers'))
) STRICT;
CREATE INDEX edges_out ON edges (source);
CREATE INDEX edges_in ON edges (target);
CREATE UNIQUE INDEX edges_once ON edges (target, kind, source);

CREATE TABLE trace_steps (
  seq INTEGER PRIMARY KEY,
  worker INTEGER NOT NULL REFERENCES nodes (seq) ON DELETE CASCADE,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX trace_steps_by_worker ON trace_steps (worker);
CREATE VIRTUAL TABLE trace_words USING fts4 (words, matchinfo=fts3, order=DESC);
CREATE TRIGGER steps_leave_search AFTER DELETE ON trace_steps BEGIN DELETE FROM trace_words WHERE docid = OLD.seq; END;

CREATE TABLE side_messages (
  seq INTEGER PRIMARY KEY,
  worker INTEGER NOT NULL REFERENCES nodes (seq) ON DELETE CASCADE,
  role TEXT NOT NULL CHECK (role IN ('question', 'answer', 'failure')),
  text TEXT NOT NULL
) STRICT;
CREATE INDEX side_messages_by_worker ON side_messages (worker);

CREATE TABLE task_events (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  text TEXT NOT NULL,
  byUser INTEGER NOT NULL,
  at INTEGER NOT NULL
) STRICT;
CREATE INDEX task_events_by_task ON task_events (taskId);

CREATE TABLE task_jobs (
  id TEXT PRIMARY KEY REFERENCES jobs (id) ON DELETE CASCADE,
  taskId TEXT NOT NULL REFERENCES tasks (id),
  role TEXT NOT NULL CHECK (role IN ('planner', 'worker', 'side', 'digest')),
  worker INTEGER REFERENCES nodes (seq),
  brief TEXT NOT NULL,
  writes INTEGER NOT NULL DEFAULT 0,
  stepsCopied INTEGER NOT NULL DEFAULT 0,
  blockedBy TEXT,
  ending TEXT,
  rolledBack INTEGER NOT NULL DEFAULT 0,
  settled INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
CREATE INDEX task_jobs_by_worker ON task_jobs (worker);
CREATE INDEX open_task_jobs ON task_jobs (taskId) WHERE settled = 0;
CREATE UNIQUE INDEX one_round_at_a_time ON task_jobs (taskId) WHERE settled = 0 AND role = 'planner';

CREATE TABLE discarded_folders (path TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
`;
