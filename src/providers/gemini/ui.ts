import type { Gemini, Ui, UiState } from './mod-api';

const PIECES: (keyof Ui)[] = ['config', 'state', 'shellMode', 'toolCalls', 'submit', 'confirm'];

/** Context values and components have no names at run time, so each is known by its fields. */
function pieceOf(props: Record<string, unknown>): object | undefined {
  if ('initializationResult' in props) return { config: props.config, resumes: !!props.resumedSessionData };
  if ('toolCalls' in props && 'toggleExpansion' in props) return { toolCalls: props.toolCalls };

  if (typeof props.value !== 'object' || props.value === null) return undefined;
  const value = props.value as Record<string, unknown>;
  if (isState(value)) return { state: value };
  if ('handleFinalSubmit' in value) return { submit: value.handleFinalSubmit };
  if ('shellModeActive' in value && 'buffer' in value) return { shellMode: value.shellModeActive };
  if ('confirm' in value && 'cancel' in value) return { confirm: value.confirm };
  return undefined;
}

const isState = (value: Partial<UiState>) =>
  typeof value.dialogsVisible === 'boolean' &&
  typeof value.streamingState === 'string' &&
  typeof value.isInputActive === 'boolean' &&
  typeof value.isConfigInitialized === 'boolean' &&
  Array.isArray(value.messageQueue);

/** Follows the CLI's renders. Returns the function that gives the latest, once every piece has been seen. */
export function watchUi(gemini: Gemini, onRender: () => void): () => Ui | undefined {
  const seen: Partial<Ui> = {};
  const runtime = gemini.require_jsx_runtime();
  const original = runtime.jsx;

  runtime.jsx = (type, props, key) => {
    const piece = pieceOf(props);
    if (piece) {
      Object.assign(seen, piece);
      onRender();
    }
    return original(type, props, key);
  };
  return () => (PIECES.every((name) => seen[name] !== undefined) ? (seen as Ui) : undefined);
}
