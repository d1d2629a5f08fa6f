import '@vscode/codicons/dist/codicon.css';
import './base.css';
import { render } from 'preact';
import { AgentPage } from './agent-page/page';
import { start } from './host';
import { Sidebar } from './sidebar/sidebar';
import { TaskPage } from './task-page/page';
import { WorktreesPage } from './worktrees/page';

function App() {
  const { screen } = start;
  if (screen.kind === 'sidebar') return <Sidebar folders={screen.folders} />;
  if (screen.kind === 'task') return <TaskPage screen={screen} />;
  if (screen.kind === 'worktrees') return <WorktreesPage />;
  return <AgentPage screen={screen} />;
}

const root = document.getElementById('root');
if (root) render(<App />, root);
