import { claude } from './claude';
import { custom } from './custom';
import { gemini } from './gemini';
import type { Provider } from './provider';

export const providers: Provider[] = [claude, gemini, custom];

export const findProvider = (id: string | null) => providers.find((provider) => provider.id === id);
