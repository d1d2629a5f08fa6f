/** A notification turns `[label](command:…)` into a link that runs it, so others' text must hold none. */
export const plain = (text: string) => text.replaceAll('](', ']\u200b(');

/** Labels in lists and the status bar turn `$(name)` into an icon. */
export const noIcons = (text: string) => text.replace(/\$\([a-z0-9-]+(~[a-z]+)?\)/gi, '\\$&');
