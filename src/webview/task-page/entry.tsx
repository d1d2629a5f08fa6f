import { useAttempt, useKept } from '../hooks';
import { TextField } from '../parts/controls';
import { ErrorLine } from '../parts/notice';

type Props = { name: string; label: string; onSend(text: string): Promise<unknown> };

/** A line that is sent with Enter. What was typed stays until it has been taken. */
export function Entry({ name, label, onSend }: Props) {
  const [text, setText] = useKept(`draft ${name}`, '');
  const attempt = useAttempt();
  const send = () => text.trim() && !attempt.busy && attempt.run(() => onSend(text).then(() => setText('')));
  return (
    <>
      <TextField showLabel label={label} value={text} onInput={setText} onEnter={send} />
      <ErrorLine failure={attempt.failure} />
    </>
  );
}
