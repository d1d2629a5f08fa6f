// Good input for each parser, with every field that it reads.

const usage = { input_tokens: 1, output_tokens: 2 };
const edit = { file_path: 'a', old_string: 'b', new_string: 'c' };
const inSession = (type, fields) => ({ type, sessionID: 's1', ...fields });

export const JOB_STREAMS = {
  claude: [
    { type: 'system', session_id: 's1' },
    { type: 'assistant', message: { content: [{ type: 'tool_use', name: 'Edit', input: edit }] } },
    {
      ...{ type: 'result', subtype: 'success', is_error: false, result: 'Done', total_cost_usd: 0.1, usage },
      permission_denials: [{ tool_name: 'Edit', tool_input: edit }],
    },
  ],
  codex: [
    { type: 'thread.started', thread_id: 's1' },
    { type: 'item.started', item: { id: '1', type: 'mcp_tool_call', tool: 'a', arguments: { b: 1 } } },
    { type: 'item.completed', item: { id: '2', type: 'file_change', changes: [{ kind: 'add', path: 'a' }] } },
    { type: 'item.completed', item: { id: '3', type: 'agent_message', text: 'Done' } },
    { type: 'turn.completed', usage },
  ],
  gemini: [
    { type: 'init', session_id: 's1' },
    { type: 'tool_use', tool_name: 'shell', parameters: { command: 'ls', dir: '.' } },
    { type: 'tool_result', error: { message: 'No' } },
    { type: 'message', role: 'assistant', content: 'Done' },
    { type: 'result', status: 'success', stats: usage },
  ],
  opencode: [
    inSession('step_start'),
    inSession('tool_use', { part: { tool: 'bash', state: { input: { command: 'ls', dir: '.' } } } }),
    inSession('text', { part: { text: 'Done' } }),
    inSession('step_finish', {
      part: { cost: 0.1, tokens: { input: 1, output: 2, reasoning: 0, cache: { read: 0, write: 0 } } },
    }),
  ],
};

export const EVENTS = [
  { type: 'session', id: 's1', spoken: true },
  { type: 'status', status: 'waiting', detail: 'approval' },
  { type: 'prompted', text: 'Hello', source: 'terminal' },
  { type: 'entered', turnId: 't1' },
  { type: 'refused', turnId: 't1', error: 'No' },
  { type: 'approval', id: 'a1', tool: 'shell', detail: 'ls', answerable: true },
  { type: 'approvalEnded', id: 'a1' },
  { type: 'usage', input: 1, output: 2, cost: 0.1 },
  { type: 'ended', outcome: 'completed', reply: 'Done' },
];

const inThread = (method, params) => ({ method, params: { threadId: 's1', ...params } });
const tokens = { inputTokens: 1, outputTokens: 2 };

export const CODEX_MESSAGES = [
  { id: 1, method: 'thread/start', params: {} },
  { id: 1, result: { thread: { id: 's1', status: { type: 'active', activeFlags: [] }, path: null } } },
  inThread('turn/started', { turn: { id: 't1' } }),
  inThread('item/completed', { item: { type: 'userMessage', content: [{ text: 'Hello' }] } }),
  { id: 2, ...inThread('item/tool/requestUserInput', { questions: [{ question: 'Which?' }] }) },
  inThread('thread/tokenUsage/updated', { tokenUsage: { total: tokens, last: tokens } }),
  inThread('turn/completed', { turn: { id: 't1', status: 'failed', error: { message: 'No' } } }),
];

export const TABLES = [
  'Sales\n\nday,city,sum\n,,$\n2025-01-03,"Zürich, CH",1250.5\n2025-01-14,Łódź,(42)\nTotal,,1208.5\n\nSource: till\n',
  'sep=;\r\nday;share;ok\r\n03.01.2025 14:30;1.250,5%;true\r\n14.01.2025 09:00;n/a;false\r\n',
  '```tsv\nat\tn\n1/14/25 2:30 PM\t1e3\nJanuary 3, 2025 23:59:59.5+01:00\t-\n```\n',
  'at\n2025-01-03T23:00:00\n9999-12-31T23:00:00Z\n',
];
