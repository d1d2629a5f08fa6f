import { dashboardTools } from './dashboards';
import { jobTools } from './jobs';
import { routineTools } from './routines';
import { selfTools } from './self';
import { taskTools } from './tasks';
import { teamTools } from './team';
import type { Tool, ToolContext } from './tool';
import { worktreeTools } from './worktrees';

const tools: Tool[] = [
  ...teamTools,
  ...jobTools,
  ...selfTools,
  ...taskTools,
  ...routineTools,
  ...dashboardTools,
  ...worktreeTools,
];

export function toolsOf(context: ToolContext) {
  return tools
    .filter((tool) => tool.offeredTo(context.caller, context.read))
    .map((tool) => ({ ...tool, run: (input: never) => tool.run(input, context) }));
}
