/** A notification turns `[label](command:…)` into a link that runs it, so others' text must hold none. */
export const plain = (text: string) => text.replaceAll('](', ']\u200b(');

/** Labels in lists and the status bar turn `$(name)` into an icon. */
export const noIcons = (text: string) => text.replace(/\$\([a-z0-9-]+(~[a-z]+)?\)/gi, '\\$&');

/**
 * A terminal's tab turns `$(name)` into an icon, and its tooltip reads the same title as Markdown, with links
 * and images. An escape would show in one of the two, so an invisible space breaks each of these up.
 */
export const terminalTitle = (text: string) =>
  text.replace(/\p{Cc}+/gu, ' ').replace(/\$(?=\()|\](?=[(:])|<(?=\S)/g, '$&\u200b');
