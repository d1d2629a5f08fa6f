import type { Approval } from '../../protocol/approvals';
import { useAttempt } from '../hooks';
import { call, runOn, t } from '../host';
import { Code } from './code';
import { Button } from './controls';
import { ErrorLine } from './notice';

/** Characters that hide or reorder text could make a command look like another. */
const showHidden = (text: string) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}]/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);

/** Allow and Deny. The second click of a double click is ignored, as another request may have taken its place. */
export function Verdict({ onAnswer }: { onAnswer(allow: boolean): Promise<unknown> }) {
  const attempt = useAttempt();
  const answer = (allow: boolean) => (event: MouseEvent) =>
    event.detail < 2 && attempt.run(() => onAnswer(allow));
  return (
    <>
      <ErrorLine failure={attempt.failure} />
      <div class="buttons start">
        <Button disabled={attempt.busy} onClick={answer(true)}>
          {t('approval.allow')}
        </Button>
        <Button secondary disabled={attempt.busy} onClick={answer(false)}>
          {t('approval.deny')}
        </Button>
      </div>
    </>
  );
}

export function ApprovalRequest({ approval: { id, agentId, detail, answerable } }: { approval: Approval }) {
  const showTerminal = () => agentId && runOn('showTerminal', agentId);
  return (
    <>
      <Code>{showHidden(detail)}</Code>
      {answerable ? (
        <Verdict onAnswer={(allow) => call('approvals.answer', { id, allow })} />
      ) : (
        <div class="buttons start">
          <Button secondary onClick={showTerminal}>
            {t('approval.inTerminal')}
          </Button>
        </div>
      )}
    </>
  );
}
