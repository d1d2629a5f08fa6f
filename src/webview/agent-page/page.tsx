import type { ComponentType } from 'preact';
import { useState } from 'preact/hooks';
import type { Agent } from '../../protocol/agents';
import type { MessageKey } from '../../protocol/errors';
import type { PageScreen } from '../../protocol/view';
import { useNews } from '../announce';
import { Dashboard } from '../dashboard/dashboard';
import { folderOf } from '../folder-name';
import { useRoute, useWatch } from '../hooks';
import { call, runOn, t } from '../host';
import { Button, Icon, IconButton } from '../parts/controls';
import { DeleteDialog } from '../parts/delete-dialog';
import { Portrait } from '../parts/portrait';
import { ReopenButton, ReopenFailure } from '../parts/reopen';
import { Status, statusNews } from '../parts/status';
import { Tabs } from '../parts/tabs';
import { UsageText } from '../parts/usage';
import { Routines } from '../routines/routines';
import { Changes } from '../worktrees/changes-tab';
import { Conversation } from './conversation';
import { Settings } from './settings';
import type { TabProps } from './tab';
import { Work } from './work';

const TABS: { id: string; label: MessageKey; icon: string; View: ComponentType<TabProps> }[] = [
  { id: 'conversation', label: 'tab.conversation', icon: 'comment-discussion', View: Conversation },
  { id: 'changes', label: 'tab.changes', icon: 'diff', View: Changes },
  { id: 'work', label: 'tab.work', icon: 'briefcase', View: Work },
  { id: 'routines', label: 'tab.routines', icon: 'calendar', View: Routines },
  { id: 'dashboard', label: 'tab.dashboard', icon: 'graph', View: Dashboard },
  { id: 'settings', label: 'tab.settings', icon: 'gear', View: Settings },
];

export function AgentPage({ screen }: { screen: PageScreen & { kind: 'agent' } }) {
  const [route, go] = useRoute(screen);
  const { result: agent, failure } = useWatch('agents.get', { id: screen.id });
  const [lastSeen, setLastSeen] = useState<Agent>();
  if (agent && agent !== lastSeen) setLastSeen(agent);

  const { id: tab, View } = TABS.find(({ id }) => id === route.tab) ?? (TABS[0] as (typeof TABS)[number]);
  const subject = agent ?? lastSeen;
  useNews(agent && [statusNews(agent)]);

  return (
    <main class="page">
      {failure && (
        <div class="empty stack" role="alert">
          <h1>{failure.message}</h1>
          <Button onClick={() => call('editor.run', { command: 'showRoster' })}>{t('page.toRoster')}</Button>
        </div>
      )}
      {agent && (
        <>
          <Header agent={agent} />
          <Tabs tabs={TABS} current={tab} onChange={(next) => go({ tab: next, at: undefined })}>
            <View
              agent={agent}
              at={route.at}
              onMove={(at) => go({ at })}
              onDelete={() => go({ deleting: true })}
            />
          </Tabs>
        </>
      )}
      {route.deleting && subject && <DeleteDialog agent={subject} onClose={() => go({ deleting: false })} />}
    </main>
  );
}

function Header({ agent }: { agent: Agent }) {
  const { id, name, state, profile, worktree, cwd, usage } = agent;
  return (
    <header class="page-head">
      <div class="line wide-gap">
        <Portrait id={id} />
        <div class="grow">
          <h1 class="two-lines" dir="auto" title={name}>
            {name}
          </h1>
          <p class="facts muted">
            <Status agent={agent} />
            <bdi>{profile}</bdi>
            <span class="line" title={cwd}>
              <Icon name={worktree ? 'git-branch' : 'folder'} />
              <bdi class="clipped" dir="ltr" title={worktree?.branch}>
                {worktree?.branch ?? folderOf(agent)}
              </bdi>
            </span>
            <UsageText usage={usage} />
          </p>
        </div>
        {state === 'active' ? (
          <IconButton icon="terminal" label={t('page.terminal')} onClick={() => runOn('showTerminal', id)} />
        ) : (
          <ReopenButton id={id} />
        )}
      </div>
      <ReopenFailure id={id} />
    </header>
  );
}
