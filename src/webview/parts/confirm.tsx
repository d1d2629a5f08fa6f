import type { ComponentChildren } from 'preact';
import { useAttempt } from '../hooks';
import { Button } from './controls';
import { Dialog } from './dialog';
import { ErrorLine } from './notice';

type Props = {
  title: string;
  button: string;
  children: ComponentChildren;
  run(): Promise<unknown>;
  onClose(): void;
};

/** Asks before something that cannot be undone. */
export function Confirm({ title, button, children, run, onClose }: Props) {
  const { busy, failure, ...attempt } = useAttempt();
  return (
    <Dialog
      {...{ title, busy }}
      onCancel={onClose}
      footer={<ErrorLine failure={failure} />}
      actions={
        <Button danger disabled={busy} onClick={() => attempt.run(() => run().then(onClose))}>
          {button}
        </Button>
      }
    >
      {children}
    </Dialog>
  );
}
