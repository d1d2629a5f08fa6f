import type { Page, Paging } from '../protocol/action';
import type { SearchHit } from '../protocol/team';
import type { TurnRow } from '../records/turns';
import { fold, isUnspaced, wordsOf } from '../records/words';
import { toPageBySeq } from '../storage/paging';
import type { Reader, Transaction } from '../storage/transaction';

const BEFORE_MATCH = 30;
const SHORTEST_PREFIX = 3;
const EXCERPT = 160;

/** Lets search find the turn by its text and its reply. */
export function indexTurn(tx: Transaction, turn: TurnRow): TurnRow {
  const words = wordsOf(`${turn.text} ${turn.reply ?? ''}`, true).join(' ');
  tx.run('INSERT OR REPLACE INTO turn_words (docid, words) VALUES (?, ?)', turn.seq, words);
  return turn;
}

/** The turns that hold every word of the query, newest first. The last word may be unfinished. */
export function searchTurns(
  reader: Reader,
  { query, limit, cursor }: { query: string } & Paging,
): Page<SearchHit> {
  const words = wordsOf(query, false);
  if (words.length === 0) return { items: [], next: null };

  // Words hold only lower-case letters and digits, so none can be read as an operator.
  const match = words.map((word, index) => (isPrefix(word, index === words.length - 1) ? `${word}*` : word));
  const rows = reader.all<TurnRow & { agentName: string; agentState: string }>(
    `SELECT turns.*, agents.name AS agentName, agents.state AS agentState
     FROM (SELECT docid FROM turn_words WHERE words MATCH ? AND docid < ? ORDER BY docid DESC LIMIT ?) AS hits
     JOIN turns ON turns.seq = hits.docid JOIN agents ON agents.id = turns.agentId ORDER BY turns.seq DESC`,
    match.join(' '),
    Number(cursor ?? Number.MAX_SAFE_INTEGER),
    limit + 1,
  );

  return toPageBySeq(rows, limit, (row) => ({
    turnId: row.id,
    agentId: row.agentId,
    agentName: row.agentName,
    archived: row.agentState === 'archived',
    excerpt: excerptOf(`${row.text} ${row.reply ?? ''}`, words[0] ?? ''),
    createdAt: row.createdAt,
    at: String(row.seq + 1),
  }));
}

/** A lone character of a script without spaces begins its pairs. Other short beginnings match too much to be quick. */
const isPrefix = (word: string, isLast: boolean) =>
  isUnspaced(word) ? [...word].length === 1 : isLast && word.length >= SHORTEST_PREFIX;

function excerptOf(text: string, word: string): string {
  const from = Math.max(fold(text).indexOf(word) - BEFORE_MATCH, 0);
  return `${from > 0 ? '…' : ''}${text.slice(from, from + EXCERPT)}`
    .replace(/\s+/g, ' ')
    .trim()
    .toWellFormed();
}
