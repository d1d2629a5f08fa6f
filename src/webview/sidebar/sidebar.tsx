import { standingOf } from '../../locale/status';
import type { Agent, Scope } from '../../protocol/agents';
import { useNews } from '../announce';
import { moveBetweenRows } from '../focus';
import { useAttempt, useKept, useWatch } from '../hooks';
import { call, runOn, t } from '../host';
import { Composer } from '../parts/composer';
import { Button, IconButton, LinkButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { statusNews } from '../parts/status';
import { Archive } from './archive';
import { Card } from './card';
import { Needs } from './needs';
import { Section } from './section';
import { useSelection } from './selection';
import { Tasks } from './tasks';

export function Sidebar({ folders }: { folders: number }) {
  const [scope, setScope] = useKept<Scope>('scope', 'window');
  const { result: roster, failure } = useWatch('agents.roster', { scope });
  const { selected, select, clear } = useSelection(roster ?? []);
  // Starting and ending work is no news, and “Needs you” tells of waits, answers and failures.
  useNews(roster?.filter((agent) => ['stopped', 'interrupted'].includes(standingOf(agent))).map(statusNews));

  const heading = <h1 class="unseen">{document.title}</h1>;
  if (failure)
    return (
      <main class="inset">
        {heading}
        <ErrorLine failure={failure} />
      </main>
    );
  if (!roster) return null;

  const scopeSwitch = folders > 0 && (
    <LinkButton title={t('scope.switch')} onClick={() => setScope(scope === 'all' ? 'window' : 'all')}>
      {t(`scope.${scope}`)}
    </LinkButton>
  );

  return (
    <main class="sidebar">
      {heading}
      <Section name="roster" title={t('roster.title')} count={roster.length} actions={scopeSwitch}>
        <div class="scroller">
          {roster.some(({ state }) => state === 'restorable') && <RestoreOffer />}
          {roster.length === 0 && <Welcome />}
          <ul aria-label={t('roster.title')} onKeyDown={moveBetweenRows}>
            {roster.map((agent) => (
              <Card
                key={agent.id}
                agent={agent}
                selected={selected.includes(agent)}
                showProject={scope === 'all' || folders !== 1}
                onSelect={(event) => select(agent.id, event)}
              />
            ))}
          </ul>
        </div>
        {selected.length > 0 && <Dock agents={selected} onClear={clear} />}
      </Section>
      <Needs scope={scope} />
      <Tasks scope={scope} />
      <Archive scope={scope} />
    </main>
  );
}

function Welcome() {
  return (
    <div class="welcome">
      <p>{t('welcome.text')}</p>
      <Button onClick={() => call('editor.run', { command: 'newAgent' })}>{t('new.title')}</Button>
      <p class="muted">{t('welcome.promise')}</p>
      <p>
        <LinkButton onClick={() => call('editor.run', { command: 'adoptConversation' })}>
          {t('welcome.adopt')}
        </LinkButton>
      </p>
      <p>
        <LinkButton onClick={() => call('editor.run', { command: 'openWalkthrough' })}>
          {t('welcome.tour')}
        </LinkButton>
      </p>
    </div>
  );
}

function RestoreOffer() {
  const attempt = useAttempt();
  // Restore Team is for this window's project, whatever the roster shows.
  const own = useWatch('agents.roster', { scope: 'window' }).result ?? [];
  const count = own.filter(({ state }) => state === 'restorable').length;
  if (count === 0) return null;

  return (
    <div class="restore" role="status">
      <p>{t('restore.offer', { count })}</p>
      <Button
        disabled={attempt.busy}
        onClick={() => attempt.run(() => call('editor.run', { command: 'restoreTeam' }))}
      >
        {t(attempt.busy ? 'restore.busy' : 'restore.button')}
      </Button>
    </div>
  );
}

function Dock({ agents, onClear }: { agents: Agent[]; onClear(): void }) {
  const listening = agents.filter(({ acceptsPrompts }) => acceptsPrompts);
  const closeAll = () => runOn('closeAgent', ...agents.map(({ id }) => id));

  return (
    <div class="dock">
      {agents.length > 1 && (
        <div class="line">
          <span class="grow">{t('selection.count', { count: agents.length })}</span>
          <LinkButton onClick={closeAll}>{t('selection.close')}</LinkButton>
          <IconButton icon="clear-all" label={t('selection.clear')} onClick={onClear} />
        </div>
      )}
      {listening.length > 0 ? (
        <Composer agents={listening} rows={2} />
      ) : (
        <p class="muted">{t('composer.terminalOnly')}</p>
      )}
    </div>
  );
}
