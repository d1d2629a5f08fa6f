/** The titles of Muster's commands that the palette offers for this text. */
export async function offered({ page, probe, quickInput, quickRow }, text = '') {
  await probe('command', 'workbench.action.showCommands');
  await quickInput.fill(`>Muster: ${text}`);
  await quickRow(/Muster: |No matching/).waitFor();
  const titles = await page.locator('.quick-input-list .label-name').allInnerTexts();
  await page.keyboard.press('Escape');
  return titles.filter((title) => title.startsWith('Muster: ')).map((title) => title.slice(8));
}

/** Right-clicks, and returns what the menu holds. With `choice`, it also chooses that. */
export async function menuOf({ page }, row, choice) {
  await row.click({ button: 'right', position: { x: 12, y: 12 } });
  const labels = page.locator('.monaco-menu .action-label:not(.separator)');
  await labels.first().waitFor();
  const titles = await labels.allInnerTexts();
  if (choice) await page.getByRole('menuitem', { name: choice }).hover();
  await page.keyboard.press(choice ? 'Enter' : 'Escape');
  return titles;
}

/** Follows a link as the editor does one from outside. */
export async function openLink({ probe, quickInput }, link) {
  await probe('command', 'workbench.action.url.openUrl');
  await quickInput.fill(link);
  await quickInput.press('Enter');
}

/** Answers the editor's file dialog with a file in the machine's own folder, the one that holds `probes`. */
export async function chooseFile({ page, quickInput, quickRow }, path) {
  await quickRow('..').waitFor();
  await quickInput.fill(path);
  // Until the dialog lists the folder that was typed, its button only goes there.
  await quickRow(/^probes$/).waitFor();
  await page.locator('.quick-input-widget .quick-input-action .monaco-button:visible').first().click();
}
