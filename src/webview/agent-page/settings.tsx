import { useEffect, useState } from 'preact/hooks';
import type { InputOf } from '../../protocol/action';
import type { Actions } from '../../protocol/actions';
import type { Agent, ProfileInfo } from '../../protocol/agents';
import { useAttempt, useKept } from '../hooks';
import { call, t } from '../host';
import { Button, Select, TextArea, TextField } from '../parts/controls';
import { ErrorLine } from '../parts/notice';
import { Memory, Soul } from './documents';
import type { TabProps } from './tab';

type Changes = Omit<InputOf<Actions['agents.update']>, 'id'>;

export function Settings({ agent, onDelete }: TabProps) {
  return (
    <div class="scroller">
      <div class="column stack loose">
        <General agent={agent} />
        <Soul agentId={agent.id} />
        <Memory agentId={agent.id} />
        <section class="stack">
          <h2>{t('delete.button')}</h2>
          <p class="muted">{t('settings.deleteHint')}</p>
          <div class="buttons start">
            <Button danger onClick={onDelete}>
              {t('delete.button')}
            </Button>
          </div>
        </section>
      </div>
    </div>
  );
}

function General({ agent }: { agent: Agent }) {
  const [changes, setChanges] = useKept<Changes>('settings', {});
  const [profiles, setProfiles] = useState<ProfileInfo[]>([]);
  const attempt = useAttempt();
  useEffect(() => void call('profiles.get', {}).then(setProfiles), []);

  const saved = {
    name: agent.name,
    branch: agent.worktree?.branch ?? '',
    profile: agent.profile,
    codingProfile: agent.coding.profile,
    codingInstructions: agent.coding.instructions,
  };
  const shown = { ...saved, ...changes } as typeof saved;
  const differing = Object.fromEntries(
    Object.entries(changes).filter(([key, value]) => saved[key as keyof typeof saved] !== value),
  );
  const changed = Object.keys(differing).length > 0;

  const change = (more: Changes) => setChanges({ ...changes, ...more });
  const save = () =>
    changed &&
    attempt.run(() => call('agents.update', { id: agent.id, ...differing }).then(() => setChanges({})));
  const names = [
    ...new Set([saved.profile, saved.codingProfile ?? saved.profile, ...profiles.map(({ name }) => name)]),
  ];
  const options = names.map((name) => ({ value: name, label: name }));
  const limits = profiles.find(({ name }) => name === shown.profile)?.limits ?? [];

  return (
    <section class="stack">
      <div class="fields">
        <TextField
          showLabel
          label={t('field.name')}
          value={shown.name}
          onInput={(name) => change({ name })}
          onEnter={save}
        />
        {agent.worktree && (
          <TextField
            showLabel
            ltr
            label={t('field.branch')}
            value={shown.branch}
            onInput={(branch) => change({ branch })}
            onEnter={save}
          />
        )}
        <Select
          label={t('profile.fromNextStart')}
          value={shown.profile}
          options={options}
          onChange={(profile) => change({ profile })}
        />
        <Select
          label={t('settings.codingProfile')}
          value={shown.codingProfile ?? ''}
          options={[{ value: '', label: t('settings.sameProfile') }, ...options]}
          onChange={(profile) => change({ codingProfile: profile || null })}
        />
      </div>
      {limits.length > 0 && <p class="muted">{limits.map((limit) => t(`limit.${limit}`)).join(' ')}</p>}
      <TextArea
        showLabel
        label={t('settings.codingInstructions')}
        rows={3}
        value={shown.codingInstructions}
        onInput={(codingInstructions) => change({ codingInstructions })}
      />
      <ErrorLine failure={attempt.failure} />
      <div class="buttons">
        <Button disabled={!changed} onClick={save}>
          {t('button.save')}
        </Button>
      </div>
    </section>
  );
}
