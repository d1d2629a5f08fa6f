import { readFileSync } from 'node:fs';
import * as vscode from 'vscode';
import { english } from '../../l10n/en';
import { nearestLanguage } from '../locale/languages';
import { type Catalogue, createTranslator, type Translate } from '../locale/translator';
import { settings } from './host';

export function loadLanguage(context: vscode.ExtensionContext) {
  const chosen = String(settings().get('language'));
  const language = nearestLanguage(chosen === 'auto' ? vscode.env.language : chosen);
  const file = context.asAbsolutePath(`dist/l10n/${language}.json`);
  const catalogue: Catalogue = JSON.parse(readFileSync(file, 'utf8'));
  return { language, catalogue, t: createTranslator(language, catalogue, { english, inEditor: true }) };
}

/** A language holds for a window's life, as the editor's own does. Agents run on through a reload. */
export function offerReloadForLanguage(t: Translate): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration('muster.language')) return;
    if (await vscode.window.showInformationMessage(t('language.changed'), t('language.reload'))) {
      await vscode.commands.executeCommand('workbench.action.reloadWindow');
    }
  });
}
