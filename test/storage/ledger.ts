// A schema in which a half-applied commit or migration shows.
import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { NOTES } from './open';

const FIRST = `${NOTES} CREATE TABLE replies (id TEXT PRIMARY KEY REFERENCES notes (id)) STRICT;
  CREATE TABLE totals (commits INTEGER, version INTEGER); INSERT INTO totals VALUES (0, 1); CREATE TABLE step1 (id);`;

const step = (version) => `CREATE TABLE step${version} AS SELECT id FROM notes LIMIT 50;
  DROP TABLE step${version - 1}; UPDATE totals SET version = version + 1;`;

/** The migrations of the newest version that any writer has released. */
export const released = (folder) => [
  FIRST,
  ...readdirSync(join(folder, 'versions')).map((_, index) => step(index + 2)),
];

export const release = (folder, name) => mkdirSync(join(folder, 'versions', name));

export function record(tx, id) {
  tx.insert('notes', { id, body: id.repeat(20) });
  tx.run('UPDATE totals SET commits = commits + 1');
  tx.insert('replies', { id });
}
