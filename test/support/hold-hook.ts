import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until } from './scratch';

/** Makes git wait in one of its hooks, as it would on a large checkout or a slow network. */
export function holdHook(repo, name) {
  const hook = join(repo, '.git', 'hooks', name);
  const inside = `${hook}.inside`;
  const script = `#!/bin/sh\ntouch '${inside}'\nwhile [ -e '${hook}' ]; do sleep 0.05; done\nrm -f '${inside}'\n`;
  writeFileSync(hook, script, { mode: 0o755 });

  return {
    reached: () => until(() => existsSync(inside)),
    release() {
      rmSync(hook);
      return until(() => !existsSync(inside));
    },
  };
}
