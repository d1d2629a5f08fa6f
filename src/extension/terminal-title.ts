/**
 * A terminal's tab turns `$(name)` into an icon, and its tooltip reads the same title as Markdown, with links
 * and images. An escape would show in one of the two, so an invisible space breaks each of these up.
 */
export const terminalTitle = (text: string) =>
  text.replace(/\p{Cc}+/gu, ' ').replace(/\$(?=\()|\](?=[(:])|<(?=\S)/g, '$&\u200b');
