export const lastPart = (path: string) => path.split(/[\\/]/).filter(Boolean).at(-1) ?? path;

const EXCERPT = 500;

/** The start of a reply without its commonest Markdown signs. A parser would slow the sidebar's start. */
export const excerptOf = (reply: string) =>
  reply
    .slice(0, EXCERPT)
    .replace(/^(#{1,6} |```.*)/gm, '')
    .replace(/`([^`\n]+)`|\*\*([^*\n]+)\*\*/g, (_, code, bold) => code ?? bold.replaceAll('`', ''))
    .toWellFormed();
