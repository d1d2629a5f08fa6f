import { LLMock } from '@copilotkit/aimock';

/**
 * The scripted model. The last line of a prompt holds its steps, which it plays in order:
 *   [[run touch a.txt]]      calls the CLI's shell tool
 *   [[call name {"a":1}]]    calls the tool whose name ends so
 *   [[hold gate]]            waits until the test calls `release('gate')`
 *   [[fail]]                 answers with an API error
 *   [[say text]]             ends the turn with this reply; without it, the reply is "Done."
 * `⟦…⟧` is the same as `[[…]]`, and may hold steps for another agent.
 */
export async function startModel() {
  const requests = [];
  const gates = new Map();
  const rules = [];
  let calls = 0;

  const gate = (name) => {
    if (!gates.has(name)) {
      const entry = { reached: false };
      entry.opened = new Promise((resolve) => Object.assign(entry, { open: resolve }));
      gates.set(name, entry);
    }
    return gates.get(name);
  };

  async function respond(request) {
    // Side requests, such as for a title, come without tools.
    if (!request.tools?.length) return { content: 'Title' };

    const messages = request.messages.map((message) => ({ ...message, text: textOf(message) }));
    const promptAt = messages.findLastIndex((message) => message.role === 'user' && spoken(message.text));
    const prompt = spoken(messages[promptAt]?.text ?? '');
    const results = messages
      .slice(promptAt + 1)
      .filter(({ role }) => role === 'tool')
      .map(({ text }) => text);
    const seen = {
      prompt,
      results,
      text: messages.map(({ text }) => text).join('\n'),
      tools: request.tools.map(nameOf),
    };
    requests.push(seen);

    const script = rules.reduce((found, rule) => found ?? rule(seen), undefined) ?? prompt.split('\n').at(-1);
    const usage = { input_tokens: 100, output_tokens: 10, prompt_tokens: 100, completion_tokens: 10 };
    let done = results.length;

    for (const match of script.matchAll(/⟦(\w+) ?(.*?)⟧|\[\[(\w+) ?(.*?)\]\]/g)) {
      const [verb, argument] = match[1] ? match.slice(1, 3) : match.slice(3, 5);
      if (verb === 'hold') {
        gate(argument).reached = true;
        await gate(argument).opened;
      } else if (verb === 'fail') {
        return { status: 400, error: { type: 'invalid_request_error', message: 'Usage limit reached' } };
      } else if (verb === 'say') {
        return { content: argument, usage };
      } else if (done-- === 0) {
        calls += 1;
        return { toolCalls: [{ id: `call_${calls}`, ...toolCall(verb, argument, request.tools) }], usage };
      }
    }
    return { content: 'Done.', usage };
  }

  const server = new LLMock({ host: '127.0.0.1', port: 0 });
  server.addFixture({ match: { predicate: () => true }, response: respond });
  await server.start();

  return {
    url: server.url,
    requests,
    /** The requests whose prompt holds this text. */
    asked: (text) => requests.filter(({ prompt }) => prompt.includes(text)),
    /** A rule returns the steps for a request whose prompt a test cannot write, or nothing. */
    addRule: (rule) => rules.push(rule),
    holds: (name) => gate(name).reached,
    release: (name) => gate(name).open(),
    async stop() {
      for (const { open } of gates.values()) open();
      await server.stop();
    },
  };
}

const nameOf = (tool) => tool.function.name;
const spoken = (text) => text.replace(/<system-reminder>[\s\S]*?<\/system-reminder>/g, '').trim();
const textOf = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? '');

const SHELLS = {
  Bash: (command) => ({ command }),
  bash: (command) => ({ command, description: 'Runs a command' }),
  run_shell_command: (command) => ({ command }),
  exec_command: (cmd) => ({ cmd }),
};

function toolCall(verb, argument, tools) {
  const names = tools.map(nameOf);
  if (verb === 'run') {
    const name = names.find((each) => each in SHELLS) ?? 'Bash';
    return { name, arguments: JSON.stringify(SHELLS[name](argument)) };
  }
  const [, wanted, json] = /^(\S+) ?(.*)$/.exec(argument);
  const name = names.find((each) => each === wanted) ?? names.find((each) => each.endsWith(`_${wanted}`));
  return { name: name ?? wanted, arguments: json || '{}' };
}
