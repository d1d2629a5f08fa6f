import { claude } from './claude';
import { codex } from './codex';
import { custom } from './custom';
import { gemini } from './gemini';
import { opencode } from './opencode';
import type { Provider } from './provider';

export const providers: Provider[] = [claude, codex, gemini, opencode, custom];

export const findProvider = (id: string | null) => providers.find((provider) => provider.id === id);
