import markdownIt from 'markdown-it';
import { useMemo } from 'preact/hooks';

// An agent's text may hold anything: no HTML, no image that would call home, and no link that runs a command.
const markdown = markdownIt({ html: false, linkify: false, breaks: true }).disable('image');
markdown.validateLink = (url) => /^(https?|mailto):/i.test(url);

markdown.core.ruler.push('fit the page', ({ tokens }) => {
  for (const token of tokens) {
    // Each block has a direction of its own, and no heading may break the page's outline.
    if (token.level === 0 && token.nesting === 1) token.attrSet('dir', 'auto');
    if (token.type.startsWith('heading_')) token.tag = 'h2';
    if (token.type === 'table_open') token.attrSet('tabindex', '0');
  }
});

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => markdown.render(text), [text]);
  return <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />;
}
