import access from './access.json';
import agents from './agents.json';
import codex from './codex.json';
import core from './core.json';
import dashboards from './dashboards.json';
import editor from './editor.json';
import opencode from './opencode.json';
import page from './page.json';
import platforms from './platforms.json';
import problems from './problems.json';
import reasons from './reasons.json';
import routines from './routines.json';
import sidebar from './sidebar.json';
import storage from './storage.json';
import taskDeletion from './task-deletion.json';
import tasks from './tasks.json';
import team from './team.json';
import worktrees from './worktrees.json';

export const english = {
  ...access,
  ...agents,
  ...codex,
  ...core,
  ...editor,
  ...opencode,
  ...page,
  ...platforms,
  ...problems,
  ...reasons,
  ...sidebar,
  ...storage,
  ...tasks,
  ...taskDeletion,
  ...team,
  ...routines,
  ...dashboards,
  ...worktrees,
};
