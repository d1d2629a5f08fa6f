import { basename } from 'node:path';
import * as vscode from 'vscode';
import { isCancelled, MusterError } from '../protocol/errors';
import { branchFor, nameFromPrompt } from '../protocol/naming';
import { workspaceFolders } from './host';
import { noIcons, plain } from './plain-text';
import type { MusterWindow } from './window';

type Draft = {
  prompt: string;
  cwd: string | undefined;
  isolate: boolean;
  name?: string;
  branch?: string;
  base?: string;
  existingBranch?: string;
  profile?: string;
};
type Choice = vscode.QuickPickItem & { change?(): Promise<void> };

/** One box: what is typed is the first prompt, and the rows below it change what was proposed. */
export async function newAgent({ engine, terminals, t }: MusterWindow): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const folders = workspaceFolders();
  const cwd = (active && vscode.workspace.getWorkspaceFolder(active)?.uri.fsPath) ?? folders[0];
  const draft: Draft = { prompt: '', cwd, isolate: true };

  const propose = () => engine.call('agents.propose', { cwd: draft.cwd });
  let proposal = await propose();
  if (proposal.profiles.length === 0) throw new MusterError('launch-failed', 'profile.noneInstalled');

  function request() {
    const name = draft.name ?? (nameFromPrompt(draft.prompt) || proposal.name);
    const isolate = draft.isolate && proposal.inRepository;
    const { base, existingBranch } = isolate ? draft : ({} as Partial<Draft>);
    const branch = isolate && !existingBranch ? (draft.branch ?? branchFor(name)) : undefined;
    return {
      name,
      isolate,
      branch,
      base,
      existingBranch,
      cwd: draft.cwd,
      profile: draft.profile ?? proposal.profiles[0],
      prompt: draft.prompt,
    };
  }

  function choices(): Choice[] {
    const { name, branch, profile = '', isolate } = request();
    const row = (icon: string, label: string, value: string, change: () => Promise<void>): Choice => ({
      label: `$(${icon}) ${label}`,
      description: noIcons(value),
      change,
    });
    const askFor = (title: string, field: 'name' | 'branch', value?: string) => async () => {
      draft[field] = (await vscode.window.showInputBox({ title, value }))?.trim() || draft[field];
    };
    const branchRow = (icon: string, field: 'base' | 'existingBranch', title: string, none: string) =>
      row(icon, title, draft[field] ?? none, async () => {
        const branches = await engine.call('worktrees.branches', { cwd: draft.cwd ?? '' });
        const offered = branches.filter(({ free }) => free || field === 'base');
        const items = [
          { label: none, name: undefined },
          ...offered.map(({ name }) => ({ label: noIcons(name), name })),
        ];
        const picked = await vscode.window.showQuickPick<{ label: string; name: string | undefined }>(items, {
          title,
        });
        if (picked) draft[field] = picked.name;
      });

    return [
      { label: `$(play) ${t('new.start', { name: noIcons(name) })}` },
      { label: t('new.change'), kind: vscode.QuickPickItemKind.Separator },
      row('tag', t('field.name'), name, askFor(t('field.name'), 'name', name)),
      row('terminal', t('field.profile'), profile, async () => {
        draft.profile =
          (await vscode.window.showQuickPick(proposal.profiles, { title: t('field.profile') })) ??
          draft.profile;
      }),
      branch !== undefined &&
        row('git-branch', t('field.branch'), branch, askFor(t('field.branch'), 'branch', branch)),
      isolate && branchRow('git-commit', 'base', t('new.base'), t('new.checkedOut')),
      isolate && branchRow('repo-forked', 'existingBranch', t('new.existing'), t('new.newBranch')),
      proposal.inRepository &&
        row('files', t('new.place'), t(isolate ? 'new.ownWorktree' : 'new.yourCheckout'), async () => {
          draft.isolate = !isolate;
        }),
      folders.length > 1 &&
        row('folder', t('field.folder'), basename(draft.cwd ?? ''), async () => {
          draft.cwd = (await vscode.window.showWorkspaceFolderPick())?.uri.fsPath ?? draft.cwd;
          draft.base = draft.existingBranch = undefined;
          proposal = await propose();
        }),
    ].filter((choice) => choice !== false);
  }

  for (;;) {
    const choice = await showBox(draft, choices, t('new.title'), t('new.placeholder'));
    if (!choice) return;
    if (choice.change) {
      await choice.change();
      continue;
    }

    try {
      const agent = await engine.call('agents.create', request());
      terminals.get(agent.pid)?.show();
      return;
    } catch (error) {
      if (!(error instanceof MusterError)) throw error;
      // What the user typed is still in the draft.
      if (isCancelled(error)) continue;
      const message = t('new.failed', { reason: t(error.key, error.params) });
      if (!(await vscode.window.showErrorMessage(plain(message), t('new.edit')))) return;
    }
  }
}

function showBox(
  draft: Draft,
  choices: () => Choice[],
  title: string,
  placeholder: string,
): Promise<Choice | undefined> {
  const box = vscode.window.createQuickPick<Choice>();
  // What is typed is no filter, so it must neither hide nor reorder the rows.
  Object.assign(box, { title, placeholder, value: draft.prompt, ignoreFocusOut: true, sortByLabel: false });
  const fill = () => {
    box.items = choices().map((choice) => ({ ...choice, alwaysShow: true }));
  };

  return new Promise((resolve) => {
    box.onDidChangeValue((value) => {
      draft.prompt = value;
      fill();
    });
    box.onDidAccept(() => {
      resolve(box.selectedItems[0] ?? box.items[0]);
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    fill();
    box.show();
  });
}
