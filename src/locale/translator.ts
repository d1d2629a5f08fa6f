import { IntlMessageFormat } from 'intl-messageformat';
import { type Failure, type MessageKey, type MessageParams, MusterError, reasonOf } from '../protocol/errors';

export type Catalogue = Record<MessageKey, string>;
export type Translate = (key: MessageKey, params?: MessageParams) => string;

export function createTranslator(language: string, catalogue: Catalogue): Translate {
  const formats = new Map<MessageKey, IntlMessageFormat>();

  return (key, params) => {
    let format = formats.get(key);
    if (!format) {
      format = new IntlMessageFormat(catalogue[key], language, undefined, { ignoreTag: true });
      formats.set(key, format);
    }
    return String(format.format(params));
  };
}

export function describeFailure(t: Translate, error: unknown): Failure {
  if (error instanceof MusterError) {
    return { code: error.code, message: t(error.key, error.params), details: error.details };
  }
  return { code: 'unexpected', message: t('error.unexpected', { reason: reasonOf(error) }) };
}
