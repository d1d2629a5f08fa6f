import markdownIt from 'markdown-it';
import { useMemo } from 'preact/hooks';

// An agent's text may hold anything: no HTML, no image that would call home, and no link that runs a command.
const markdown = markdownIt({ html: false, linkify: false, breaks: true }).disable('image');
markdown.validateLink = (url) => /^(https?|mailto):/i.test(url);

export function Markdown({ text }: { text: string }) {
  const html = useMemo(() => markdown.render(text), [text]);
  return <div class="markdown" dir="auto" dangerouslySetInnerHTML={{ __html: html }} />;
}
