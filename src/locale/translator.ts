import { IntlMessageFormat } from 'intl-messageformat';
import { type Failure, type MessageKey, type MessageParams, MusterError, reasonOf } from '../protocol/errors';
import { asRightToLeft, isolate, joinRightToLeft, type Slot } from './bidi';
import { directionOf } from './languages';

export type Catalogue = Record<MessageKey, string>;
export type Word = (key: MessageKey, params?: MessageParams) => string;

export type Translate = Word & {
  /** Without the invisible marks of direction, for text that goes into a name, a prompt, git or a file. */
  unmarked: Word;
  /** For agents and the log. */
  english: Word;
};

type Options = {
  english?: Catalogue;
  /** The editor lays its own text out left to right, so there a sentence must carry its direction. */
  inEditor?: boolean;
};

export function createTranslator(language: string, catalogue: Catalogue, options: Options = {}): Translate {
  const unmarked = wordsIn(language, catalogue, false);
  const variants = { unmarked, english: options.english ? wordsIn('en', options.english, false) : unmarked };
  if (directionOf(language) === 'ltr') return Object.assign(unmarked, variants);

  const marked = wordsIn(language, catalogue, true);
  const standalone: Word = (key, params) => asRightToLeft(marked(key, params));
  return Object.assign(options.inEditor ? standalone : marked, variants);
}

function wordsIn(language: string, catalogue: Catalogue, marksDirection: boolean): Word {
  const messages = new Map<MessageKey, ReturnType<typeof compile>>();
  let list: Intl.ListFormat | undefined;
  let digits: Intl.NumberFormat | undefined;

  function show(name: string, value: MessageParams[string]): string {
    if (typeof value === 'number') {
      // A bare number may be a port or a pid. A message asks for groups with `{name, number}`.
      digits ??= new Intl.NumberFormat(language, { useGrouping: false, maximumFractionDigits: 20 });
      return digits.format(value);
    }
    if (Array.isArray(value)) {
      list ??= new Intl.ListFormat(language, { style: 'narrow' });
      return list.format(value.map((item) => show(name, item)));
    }
    const text = typeof value === 'string' ? value : word(value.key, value.params);
    return marksDirection ? isolate(name, text) : text;
  }

  function word(key: MessageKey, params: MessageParams = {}): string {
    const message = messages.get(key) ?? compile(catalogue[key], language);
    messages.set(key, message);

    const slots = message.shown
      .filter((name) => name in params)
      .map((name) => [slotFor(name), { name, text: show(name, params[name] ?? '') }]);
    const parts = message.format
      .formatToParts<Slot>({ ...params, ...Object.fromEntries(slots) })
      .map(({ value }) => value);

    if (marksDirection) return joinRightToLeft(parts);
    return parts.map((part) => (typeof part === 'string' ? part : part.text)).join('');
  }

  return word;
}

const slotFor = (name: string) => `{${name}}`;
const BARE_ARGUMENT = 1;

/** Points each bare `{name}` at a slot of its own, so that a select or plural still gets the value as given. */
function compile(message: string, language: string) {
  const format = new IntlMessageFormat(message, language, undefined, { ignoreTag: true });
  const shown = new Set<string>();

  function redirect(elements: ReturnType<typeof format.getAst>): void {
    for (const element of elements) {
      if ('options' in element) for (const { value } of Object.values(element.options)) redirect(value);
      if (element.type !== BARE_ARGUMENT) continue;
      shown.add(element.value);
      element.value = slotFor(element.value);
    }
  }

  redirect(format.getAst());
  return { format, shown: [...shown] };
}

export function describeFailure(t: Word, error: unknown): Failure {
  if (error instanceof MusterError) {
    return { code: error.code, message: t(error.key, error.params), details: error.details };
  }
  return { code: 'unexpected', message: t('error.unexpected', { reason: reasonOf(error) }) };
}
