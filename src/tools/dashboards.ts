import { paging } from '../protocol/action';
import { datasetWrite, Label, widgetDeclaration } from '../protocol/dashboards';
import { MusterError } from '../protocol/errors';
import { agentTool } from './tool';

export const dashboardTools = [
  agentTool(
    'write_rows',
    'Adds typed rows to one of your datasets, and creates it if it is new. Use it for figures that you keep over time.',
    datasetWrite,
    (input, { call, agentId }) => call('datasets.write', { agentId, ...input }),
  ),

  agentTool(
    'read_rows',
    'Returns rows of one of your datasets, oldest first.',
    { name: Label, ...paging },
    async ({ name, ...page }, { call, agentId }) => {
      const { id, rowCount } = await call('datasets.get', { agentId, name });
      return { rowCount, ...(await call('datasets.rows', { id, ...page })) };
    },
  ),

  agentTool(
    'set_widget',
    'Shows one of your datasets on your dashboard, as a number, table, line chart or bar chart. It follows the rows by itself.',
    widgetDeclaration,
    (input, { call, agentId }) => call('widgets.set', { agentId, ...input }),
  ),

  agentTool(
    'remove_widget',
    'Takes a widget off your dashboard. Its dataset stays.',
    { title: Label },
    async ({ title }, { call, agentId }) => {
      const widget = (await call('widgets.list', { agentId })).items.find((each) => each.title === title);
      if (!widget) throw new MusterError('not-found', 'widget.notFound');
      await call('widgets.delete', { id: widget.id });
    },
  ),

  agentTool(
    'read_dashboard',
    'Lists your datasets, with their columns, and your widgets.',
    {},
    async (_, { call, agentId }) => ({
      datasets: (await call('datasets.list', { agentId })).items,
      widgets: (await call('widgets.list', { agentId })).items,
    }),
  ),
];
