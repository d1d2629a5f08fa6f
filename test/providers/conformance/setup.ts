import { findProvider } from '../../../src/providers';
import { startModel } from '../../support/model';
import { afterTest, until } from '../../support/scratch';
import { createWorld } from '../../support/world';

/**
 * A window in which the rig's real CLI talks to the scripted model. A rig has:
 *   provider   the provider's id, which is also the profile's name
 *   profile    makes the profile, with a CLI that trusts `repo` and asks before it runs a command
 *   keys       what a user types to approve, interrupt, start a new conversation and leave
 */
export async function setUp(rig) {
  const model = await startModel();
  afterTest(model.stop);
  const world = createWorld();
  world.profiles[rig.provider] = await rig.profile({ ...world, modelUrl: model.url });
  const window = await world.openWindow();

  const onScreen = (agent, text) =>
    until(
      () => world.pty.screen(agent.pid).includes(text),
      () => world.pty.screen(agent.pid),
    );

  return {
    ...{ model, world, window, onScreen },
    provider: findProvider(rig.provider),
    start: (input = {}) => window.start({ profile: rig.provider, ...input }),

    /** Types a line as a user does, and presses Enter once it shows. */
    async typeLine(agent, line) {
      if (rig.typeLine) return rig.typeLine({ pty: world.pty, pid: agent.pid, line });
      world.pty.type(agent.pid, line);
      await onScreen(agent, line);
      world.pty.type(agent.pid, rig.keys.submit ?? '\r');
    },
  };
}
