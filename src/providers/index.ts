import { claude } from './claude';
import { custom } from './custom';
import type { Provider } from './provider';

export const providers: Provider[] = [claude, custom];

export const findProvider = (id: string | null) => providers.find((provider) => provider.id === id);
