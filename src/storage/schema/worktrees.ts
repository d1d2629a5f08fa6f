// Worktrees, checkpoints and removals outlast their agent, so none of them refers to it by a foreign key.
export const worktreesSchema = `
CREATE TABLE worktrees (
  id TEXT PRIMARY KEY,
  path TEXT NOT NULL UNIQUE,
  branch TEXT NOT NULL,
  commonDir TEXT NOT NULL,
  base TEXT NOT NULL,
  createdAt TEXT NOT NULL,
  removedAt TEXT,
  ownsBranch INTEGER NOT NULL DEFAULT 1,
  madeFor TEXT,
  ownerId TEXT,
  ownerCwd TEXT,
  port INTEGER,
  source TEXT,
  setup TEXT NOT NULL DEFAULT 'done' CHECK (setup IN ('asking', 'due', 'running', 'failed', 'done')),
  setupCommand TEXT NOT NULL DEFAULT '',
  setupOutput TEXT NOT NULL DEFAULT '',
  work TEXT,
  fork TEXT,
  reviewedTree TEXT,
  squashedFrom TEXT,
  squashedAs TEXT,
  changedFiles INTEGER NOT NULL DEFAULT 0,
  addedLines INTEGER NOT NULL DEFAULT 0,
  deletedLines INTEGER NOT NULL DEFAULT 0,
  baseConflicts TEXT NOT NULL DEFAULT '[]'
) STRICT;
CREATE UNIQUE INDEX one_worktree_per_port ON worktrees (port) WHERE removedAt IS NULL;
CREATE INDEX worktrees_with_leftovers ON worktrees (id) WHERE removedAt IS NOT NULL AND work IS NOT NULL;
CREATE INDEX worktrees_by_owner ON worktrees (ownerId);
CREATE TRIGGER worktrees_know_their_agent AFTER UPDATE OF worktreeId ON agents WHEN NEW.worktreeId IS NOT NULL
BEGIN UPDATE worktrees SET ownerId = NEW.id, ownerCwd = NEW.cwd, madeFor = NULL WHERE id = NEW.worktreeId; END;
CREATE INDEX unfinished_worktrees ON worktrees (madeFor) WHERE madeFor IS NOT NULL;
CREATE TRIGGER jobs_take_their_worktree AFTER UPDATE OF worktreeId ON jobs
BEGIN UPDATE worktrees SET madeFor = NULL WHERE id = NEW.worktreeId; END;

CREATE TABLE spares (
  id TEXT PRIMARY KEY,
  commonDir TEXT NOT NULL UNIQUE,
  path TEXT NOT NULL,
  head TEXT NOT NULL,
  ready INTEGER NOT NULL DEFAULT 0,
  createdAt TEXT NOT NULL
) STRICT;

CREATE TABLE allowed_setups (
  commonDir TEXT NOT NULL,
  command TEXT NOT NULL,
  PRIMARY KEY (commonDir, command)
) STRICT, WITHOUT ROWID;

CREATE TABLE checkpoints (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  agentId TEXT NOT NULL,
  turnId TEXT,
  kind TEXT NOT NULL CHECK (kind IN ('start', 'before', 'after', 'undo')),
  worktreeId TEXT REFERENCES worktrees (id),
  root TEXT NOT NULL,
  commonDir TEXT NOT NULL,
  head TEXT,
  tree TEXT,
  changedFiles INTEGER NOT NULL DEFAULT 0,
  skipped TEXT NOT NULL,
  error TEXT,
  createdAt TEXT NOT NULL,
  CHECK ((tree IS NULL) <> (error IS NULL))
) STRICT;
CREATE INDEX checkpoints_by_agent ON checkpoints (agentId, seq, createdAt);
CREATE INDEX checkpoints_by_turn ON checkpoints (turnId, seq);

CREATE TABLE collisions (
  seq INTEGER PRIMARY KEY,
  one TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
  other TEXT NOT NULL REFERENCES worktrees (id) ON DELETE CASCADE,
  files TEXT NOT NULL,
  UNIQUE (one, other)
) STRICT;
CREATE INDEX collisions_by_other ON collisions (other);

CREATE TABLE removals (
  seq INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  worktreeId TEXT NOT NULL UNIQUE REFERENCES worktrees (id),
  folder TEXT NOT NULL,
  gitDir TEXT NOT NULL,
  tip TEXT,
  loss TEXT,
  createdAt TEXT NOT NULL
) STRICT;
`;
