import * as vscode from 'vscode';
import type { Translate, Word } from '../locale/translator';
import type { Backup } from '../storage/backups';
import type { Damage } from '../storage/recovery';
import { plain } from './plain-text';
import type { MusterWindow } from './window';

const paramsOf = ({ createdAt, count }: Backup) => ({ time: Date.parse(createdAt), count });

export const describeDamage = (t: Word, { whole, ...damage }: Damage) =>
  t(whole ? 'store.mended' : 'store.damaged', damage);

export const showDamage = (t: Translate, damage: Damage) =>
  void (damage.whole ? vscode.window.showWarningMessage : vscode.window.showErrorMessage)(
    plain(describeDamage(t, { ...damage, reason: t('reason.seeLog') })),
  );

let offering = false;

/** An offer that a closing window leaves unanswered is made again by the next. */
export async function offerBackup({ engine, t }: MusterWindow): Promise<void> {
  const backup = await engine.backups.offered();
  if (!backup || offering) return;

  offering = true;
  const restore = t('backup.offerRestore');
  const answer = await vscode.window.showWarningMessage(
    t('backup.offer', paramsOf(backup)),
    restore,
    t('backup.decline'),
  );
  offering = false;
  await (answer === restore
    ? vscode.commands.executeCommand('muster.restoreBackup')
    : engine.backups.decline());
}

export async function restoreBackup({ engine, t }: MusterWindow): Promise<void> {
  const backups = await engine.backups.list();
  if (backups.length === 0) return void vscode.window.showInformationMessage(t('backup.none'));

  const items = backups.map((backup) => ({
    label: t('backup.time', paramsOf(backup)),
    description: t('backup.count', paramsOf(backup)),
    detail: backup.kind === 'routine' ? undefined : t(`backupKind.${backup.kind}`),
    backup,
  }));
  const offered = await engine.backups.offered();
  const first = (item: { backup: Backup }) => Number(item.backup.id === offered?.id);
  const backup = (
    await vscode.window.showQuickPick(
      items.sort((a, b) => first(b) - first(a)),
      { title: t('backup.title'), placeHolder: t('backup.pick') },
    )
  )?.backup;
  if (!backup) return;

  const running = engine.backups.runningAgents();
  const detail = [t('backup.explain'), ...(running > 0 ? [t('backup.stops', { count: running })] : [])].join(
    '\n\n',
  );
  const question = t('backup.confirm', paramsOf(backup));
  if (!(await vscode.window.showWarningMessage(question, { modal: true, detail }, t('backup.restore'))))
    return;

  const { stayDeleted } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: t('backup.busy') },
    () => engine.backups.restore(backup),
  );
  const deleted = stayDeleted > 0 ? [t('backup.stayDeleted', { count: stayDeleted })] : [];
  void vscode.window.showInformationMessage([t('backup.done', paramsOf(backup)), ...deleted].join(' '));
}
