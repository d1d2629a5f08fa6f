import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { type ComponentChild, render } from 'preact';
import { keepFocus } from './focus';

export function mount(screen: ComponentChild): void {
  const root = document.getElementById('root') as HTMLElement;
  render(screen, root);
  keepFocus(root);
}
