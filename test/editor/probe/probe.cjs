// Another extension, through which tests reach Muster's public API and the window's terminals.
const { renameSync } = require('node:fs');
const { createServer } = require('node:http');
const { join } = require('node:path');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

async function terminals() {
  const pids = await Promise.all(vscode.window.terminals.map((terminal) => terminal.processId));
  return vscode.window.terminals.map((terminal, index) => ({ terminal, pid: pids[index] }));
}

exports.activate = async () => {
  const muster = vscode.extensions.getExtension('muster.muster');
  // A benchmark takes Muster's activation events away, to measure the editor without it first.
  if (muster?.packageJSON.activationEvents.includes('onStartupFinished')) await muster.activate();
  const requests = {
    call: (name, input) => muster.exports.call(name, input),
    // The compiler adds calls of `__name` to a function's source.
    run: (source, input) =>
      new Function('__name', `return ${source}`)((named) => named)({ vscode, muster, require }, input),
    command: (...args) => void vscode.commands.executeCommand(...args),
    setting: (key, value) => vscode.workspace.getConfiguration().update(key, value, true),
    terminals: async () => (await terminals()).map(({ terminal, pid }) => ({ name: terminal.name, pid })),
    type: async (pid, keys) =>
      (await terminals()).find((each) => each.pid === pid).terminal.sendText(keys, false),
    pid: () => process.pid,
    async select(path, from, to) {
      await vscode.window.showTextDocument(vscode.Uri.file(path), {
        selection: new vscode.Range(...from, ...to),
      });
    },
    diagnose(path, line, message) {
      const diagnostic = new vscode.Diagnostic(new vscode.Range(line, 0, line, 5), message);
      vscode.languages.createDiagnosticCollection().set(vscode.Uri.file(path), [diagnostic]);
    },
  };

  // A socket's file is there before it takes connections, so it gets its name afterwards.
  const unseen = join(process.env.MUSTER_PROBES, '..', `${process.pid}.sock`);
  createServer(async (request, response) => {
    const [name, ...args] = await json(request);
    try {
      response.end(JSON.stringify({ result: await requests[name](...args) }));
    } catch ({ message, code, details }) {
      response.end(JSON.stringify({ error: { message, code, details } }));
    }
  }).listen(unseen, () => renameSync(unseen, join(process.env.MUSTER_PROBES, `${process.pid}.sock`)));
};
