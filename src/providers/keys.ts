export const ESCAPE = '\x1b';
export const ENTER = '\r';

/** Shows control characters as their symbols, so that text cannot end a paste or drive the terminal. */
export function defuse(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(/(?![\n\t])\p{Cc}/gu, (control) => {
    const code = control.charCodeAt(0);
    return code < 0x20 ? String.fromCharCode(0x2400 + code) : '\ufffd';
  });
}

export const paste = (text: string) => `${ESCAPE}[200~${defuse(text)}${ESCAPE}[201~`;
