import type { ComponentChildren } from 'preact';
import type { Scope } from '../../protocol/agents';
import { jobOf, type Need } from '../../protocol/team';
import { useAttempt, useWatch } from '../hooks';
import { call, openAgent, t } from '../host';
import { ApprovalRequest, Verdict } from '../parts/approval';
import { Icon, IconButton, LinkButton } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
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
  const needs = useWatch('needs.get', { scope }).result ?? [];
  if (needs.length === 0) return null;

  const stopped = needs.flatMap(({ kind, agentId }) =>
    (kind === 'failure' || kind === 'cutOff') && agentId ? [agentId] : [],
  );
  const continueAll = stopped.length > 0 && (
    <LinkButton onClick={() => call('agents.continue', { ids: stopped })}>
      {t('needs.continueAll')}
    </LinkButton>
  );

  return (
    <Section name="needs" title={t('needs.title')} count={needs.length} actions={continueAll}>
      <ul class="scroller">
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

function partsOf(need: Need): Parts {
  const { id } = need;
  const agentId = need.agentId ?? '';
  const release = () => call('agents.update', { id: agentId, queueHeld: false, unread: false });

  switch (need.kind) {
    case 'approval':
      return {
        what: t(need.approval.jobId ? 'need.jobApproval' : 'need.approval', { tool: need.approval.tool }),
        body: <ApprovalRequest approval={need.approval} />,
      };
    case 'waiting':
      return { what: t('need.waiting'), text: need.detail ? t(`detail.${need.detail}`) : undefined };
    case 'consent':
      return {
        what: t('need.consent', { name: need.colleague }),
        body: (
          <>
            <p class="muted">{t('need.consentWhy', { name: need.colleague, profiles: need.profiles })}</p>
            <pre class="code" dir="auto">
              {need.text}
            </pre>
            <Verdict onAnswer={(allow) => call('consents.answer', { id, allow })} />
          </>
        ),
      };
    case 'failure':
    case 'cutOff':
      // With prompts queued, letting this go would start them.
      return {
        what: t(`need.${need.kind}`),
        text: need.text,
        action: need.queued === 0 ? ['close', t('needs.dismiss'), release] : undefined,
      };
    case 'setup':
      return { what: t(need.failed ? 'need.setupFailed' : 'need.setup'), text: t('need.setupWhere') };
    case 'held':
      return { what: t('need.held', { count: need.queued }), action: ['play', t('queue.release'), release] };
    case 'answer':
      return {
        what: t('need.answer'),
        text: need.text,
        action: ['check', t('needs.markRead'), () => call('agents.update', { id: agentId, unread: false })],
      };
    case 'job':
      return { what: t('need.job', { state: need.state }), text: need.text };
    case 'notification':
    case 'chain':
      return {
        what: t(`need.${need.kind}`),
        text: need.kind === 'chain' ? t('need.chainWhy', { text: need.text }) : need.text,
        action: ['close', t('needs.dismiss'), () => call('notifications.dismiss', { id })],
      };
  }
}

function Row({ need }: { need: Need }) {
  const { what, text, body, action } = partsOf(need);
  const attempt = useAttempt();

  function go(): void {
    if (need.agentId === null) return;
    const jobId = jobOf(need);
    if (jobId) openAgent(need.agentId, 'work', jobId);
    else void call('editor.runOn', { command: 'showTerminal', agentIds: [need.agentId] });
  }

  return (
    <li class={`need ${need.kind}`}>
      <Icon name={ICONS[need.kind]} />
      <div class="grow stack tight">
        <div class="line top">
          <button type="button" class="grow need-title" onClick={go}>
            <bdi class="need-name">{need.agentName}</bdi> {what}
          </button>
          {action && <IconButton icon={action[0]} label={action[1]} onClick={() => attempt.run(action[2])} />}
        </div>
        {text && (
          <p class={need.kind === 'notification' ? 'wraps' : 'muted two-lines'} dir="auto">
            {text}
          </p>
        )}
        {body}
        <ErrorLine failure={attempt.failure} />
      </div>
    </li>
  );
}
