import { useState } from 'preact/hooks';
import { ImportOptions } from '../../protocol/dashboards';
import type { Failure } from '../../protocol/errors';
import { lastPart } from '../format';
import { useAttempt } from '../hooks';
import { call, t } from '../host';
import { Button, Checkbox, Select, TextField } from '../parts/controls';
import { Dialog } from '../parts/dialog';
import { ErrorLine } from '../parts/notice';

type Option = keyof ImportOptions;

const ENCODINGS = [
  'windows-1252',
  'utf-16',
  'utf-16be',
  'windows-1250',
  'windows-1251',
  'windows-1256',
  'macintosh',
  'gb18030',
  'big5',
  'shift_jis',
  'euc-kr',
];

function choicesOf(option: Exclude<Option, 'headerRow'>) {
  if (option === 'encoding') return ENCODINGS.map((value) => ({ value, label: value }));
  return ImportOptions.shape[option]
    .unwrap()
    .options.map((value) => ({ value, label: t(`answer.${value}`) }));
}

type Props = {
  agentId: string;
  path: string;
  taken: string[];
  onClose(imported?: { id: string; notes: string[] }): void;
};

/** Asks for a name, and then only for what the file leaves open. */
export function ImportDialog({ agentId, path, taken, onClose }: Props) {
  const [name, setName] = useState(lastPart(path).replace(/(?<=.)\.\w+$/, ''));
  const [replace, setReplace] = useState(false);
  const [answers, setAnswers] = useState<Partial<Record<Option, string>>>({});
  const { busy, failure, run } = useAttempt();

  const isTaken = taken.includes(name.trim());
  const ready = name.trim() !== '' && (replace || !isTaken) && !busy;

  function ask(refusal: Failure): never {
    const option = String(refusal.details?.option);
    if (option in ImportOptions.shape) setAnswers({ [option]: '', ...answers });
    throw refusal;
  }

  function submit(): void {
    const given = Object.entries(answers).filter(([, value]) => value);
    const options = Object.fromEntries(
      given.map(([option, value]) => [option, option === 'headerRow' ? Number(value) : value]),
    );
    if (ready)
      run(() =>
        call('datasets.import', { agentId, name, path, replace: replace && isTaken, ...options }).then(
          onClose,
          ask,
        ),
      );
  }

  return (
    <Dialog
      title={t('import.title', { file: lastPart(path) })}
      busy={busy}
      onCancel={() => onClose()}
      footer={<ErrorLine failure={failure} />}
      actions={
        <Button disabled={!ready} onClick={submit}>
          {t('import.confirm')}
        </Button>
      }
    >
      <TextField showLabel label={t('field.name')} value={name} onInput={setName} onEnter={submit} />
      {isTaken && !busy && <Checkbox label={t('import.replace')} checked={replace} onChange={setReplace} />}
      {(Object.entries(answers) as [Option, string][]).map(([option, value]) => {
        const field = { value, label: t('import.option', { option }) };
        const answer = (next: string) => setAnswers({ ...answers, [option]: next });
        return option === 'headerRow' ? (
          <TextField key={option} showLabel {...field} onInput={answer} onEnter={submit} />
        ) : (
          <Select
            key={option}
            {...field}
            options={[{ value: '', label: t('import.choose') }, ...choicesOf(option)]}
            onChange={answer}
          />
        );
      })}
    </Dialog>
  );
}
