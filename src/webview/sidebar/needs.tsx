import type { ComponentChildren } from 'preact';
import type { Scope } from '../../protocol/agents';
import { jobOf } from '../../protocol/needs';
import type { Need } from '../../protocol/team';
import { useNews } from '../announce';
import { moveBetweenRows } from '../focus';
import { excerptOf } from '../format';
import { useAttempt, useWatch } from '../hooks';
import { call, openAgent, runOn, t } from '../host';
import { ApprovalRequest, Verdict } from '../parts/approval';
import { Code } from '../parts/code';
import { Icon, IconButton, LinkButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { Sentence, SLOT } from '../parts/sentence';
import { Section } from './section';

const ICONS: Record<Need['kind'], string> = {
  approval: 'shield',
  waiting: 'bell-dot',
  consent: 'shield',
  failure: 'error',
  cutOff: 'debug-disconnect',
  setup: 'tools',
  held: 'debug-pause',
  answer: 'pass-filled',
  job: 'git-pull-request',
  notification: 'megaphone',
  chain: 'sync-ignored',
};

export function Needs({ scope }: { scope: Scope }) {
  const needs = useWatch('needs.get', { scope }).result;
  useNews(needs?.map((need) => [`${need.kind} ${need.id}`, partsOf(need, need.agentName).what]));
  const attempt = useAttempt();
  if (!needs?.length) return null;

  const stopped = needs.flatMap(({ kind, agentId }) =>
    (kind === 'failure' || kind === 'cutOff') && agentId ? [agentId] : [],
  );
  const continueAll = stopped.length > 0 && (
    <LinkButton
      disabled={attempt.busy}
      onClick={() => attempt.run(() => call('agents.continue', { ids: stopped }))}
    >
      {t('needs.continueAll')}
    </LinkButton>
  );

  return (
    <Section name="needs" title={t('needs.title')} count={needs.length} actions={continueAll}>
      {attempt.failure && (
        <div class="inset">
          <ErrorLine failure={attempt.failure} />
        </div>
      )}
      <ul class="scroller" onKeyDown={moveBetweenRows}>
        {needs.map((need) => (
          <Row key={`${need.kind} ${need.id}`} need={need} />
        ))}
      </ul>
    </Section>
  );
}

type Parts = {
  what: string;
  text?: string;
  body?: ComponentChildren;
  action?: [icon: string, label: string, run: () => Promise<unknown>];
};

function partsOf(need: Need, agent: string): Parts {
  const { id } = need;
  const agentId = need.agentId ?? '';
  const release = () => call('agents.update', { id: agentId, queueHeld: false, unread: false });

  switch (need.kind) {
    case 'approval':
      return {
        what: t(need.approval.jobId ? 'need.jobApproval' : 'need.approval', {
          agent,
          tool: need.approval.tool,
        }),
        body: <ApprovalRequest approval={need.approval} />,
      };
    case 'waiting':
      return {
        what: t('need.waiting', { agent }),
        text: need.detail ? t(`detail.${need.detail}`) : undefined,
      };
    case 'consent':
      return {
        what: t('need.consent', { agent, name: need.colleague }),
        body: (
          <>
            <p class="muted">{t('need.consentWhy', { name: need.colleague, profiles: need.profiles })}</p>
            <Code dir="auto">{need.text}</Code>
            <Verdict onAnswer={(allow) => call('consents.answer', { id, allow })} />
          </>
        ),
      };
    case 'failure':
    case 'cutOff':
      // With prompts queued, letting this go would start them.
      return {
        what: t(`need.${need.kind}`, { agent }),
        text: need.text,
        action: need.queued === 0 ? ['close', t('needs.dismiss'), release] : undefined,
      };
    case 'setup':
      return {
        what: t(need.failed ? 'need.setupFailed' : 'need.setup', { agent }),
        text: t('need.setupWhere'),
      };
    case 'held':
      return {
        what: t('need.held', { agent, count: need.queued }),
        action: ['play', t('queue.release'), release],
      };
    case 'answer':
      return {
        what: t('need.answer', { agent }),
        text: excerptOf(need.text),
        action: ['check', t('needs.markRead'), () => call('agents.update', { id: agentId, unread: false })],
      };
    case 'job':
      return { what: t('need.job', { agent, state: need.state }), text: need.text };
    case 'notification':
    case 'chain':
      return {
        what: t(`need.${need.kind}`, { agent }),
        text: need.kind === 'chain' ? t('need.chainWhy', { text: need.text }) : need.text,
        action: ['close', t('needs.dismiss'), () => call('notifications.dismiss', { id })],
      };
  }
}

function Row({ need }: { need: Need }) {
  const { what, text, body, action } = partsOf(need, SLOT);
  const attempt = useAttempt();
  const excerpt = ['failure', 'cutOff', 'answer', 'job'].includes(need.kind);

  function go(): void {
    if (need.agentId === null) return;
    const jobId = jobOf(need);
    if (jobId) openAgent(need.agentId, 'work', jobId);
    else void runOn('showTerminal', need.agentId);
  }

  return (
    <li class={`need ${need.kind}`}>
      <Icon name={ICONS[need.kind]} />
      <div class="grow stack tight">
        <div class="line top">
          <button type="button" class="grow need-title" onClick={go}>
            <Sentence text={what}>
              <bdi class="need-name">{need.agentName}</bdi>
            </Sentence>
          </button>
          {action && <IconButton icon={action[0]} label={action[1]} onClick={() => attempt.run(action[2])} />}
        </div>
        {text && (
          <p class={excerpt ? 'muted two-lines' : 'wraps'} dir="auto" title={excerpt ? text : undefined}>
            {text}
          </p>
        )}
        {body}
        <ErrorLine failure={attempt.failure} />
      </div>
    </li>
  );
}
