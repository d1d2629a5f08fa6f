// OpenCode lends its own copy of Solid to its plugins.
declare module 'solid-js' {
  export function createEffect(effect: () => void): void;
  export function onCleanup(cleanup: () => void): void;
  export function getOwner(): { context: Record<symbol, unknown> | null } | null;
}
