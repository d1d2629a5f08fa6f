import { mount } from './mount';
import './page.css';
import { AgentPage } from './agent-page/page';
import { start } from './host';
import { TaskPage } from './task-page/page';
import { WorktreesPage } from './worktrees/page';

const { screen } = start;
if (screen.kind === 'agent') mount(<AgentPage screen={screen} />);
if (screen.kind === 'task') mount(<TaskPage screen={screen} />);
if (screen.kind === 'worktrees') mount(<WorktreesPage />);
