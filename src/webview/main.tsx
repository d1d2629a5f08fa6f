import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { start } from './host';
import { Sidebar } from './sidebar/sidebar';

const root = document.getElementById('root');
if (root) render(<Sidebar hasFolder={start.screen.hasFolder} />, root);
