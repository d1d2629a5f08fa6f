import type { Choice } from './mod-api';

/** What the user has picked in the terminal. */
export type Selection = {
  agent: { current(): { name: string } | undefined };
  model: {
    ready: boolean;
    current(): Choice['model'] | undefined;
    variant: { current(): string | undefined };
  };
  permission?: { mode: string };
};

/**
 * A prompt that names no agent runs as the default one, which may edit files although the user has
 * switched to Plan. Plugins are not told of that switch, so it is read from the interface's own contexts.
 */
export function findSelection(contexts: Record<symbol, unknown>): Selection | undefined {
  return Object.getOwnPropertySymbols(contexts)
    .map((key) => contexts[key] as Partial<Selection> | undefined)
    .find(
      (value): value is Selection =>
        typeof value?.agent?.current === 'function' && typeof value.model?.variant?.current === 'function',
    );
}

/** Nothing while no provider is connected. */
export function choiceOf(selection: Selection | undefined): Choice | undefined {
  const agent = selection?.agent.current()?.name;
  const model = selection?.model.current();
  if (!agent || !model) return undefined;
  const { providerID, modelID } = model;
  return { agent, model: { providerID, modelID }, variant: selection?.model.variant.current() };
}
