// Each check takes English and a translation of it, and lists the keys that are at fault.
import { IntlMessageFormat } from 'intl-messageformat';

const [LITERAL, ARGUMENT, NUMBER, DATE, TIME, SELECT, PLURAL, POUND] = [0, 1, 2, 3, 4, 5, 6, 7];

/** Names and units, which every language writes as English does. */
const NAMES = /\b(Muster|CLI|JSON|Markdown|git|shell|opencode|cron|true|false|[kM]B)\b/g;
const SAME_WORDS = { es: ['error', 'base', 'bytes', 'tokens', 'prompt', 'widget', 'widgets'] };

const parse = (message) => new IntlMessageFormat(message, 'en', undefined, { ignoreTag: true }).getAst();

/** Every element of a message, each with the plural that its `#` would stand for. */
function elementsOf(message) {
  const flatten = (elements, plural) =>
    elements.flatMap((element) => [
      { ...element, plural },
      ...Object.values(element.options ?? {}).flatMap(({ value }) =>
        flatten(value, element.type === PLURAL ? element.value : plural),
      ),
    ]);
  return whyUnparsed(message) ? [] : flatten(parse(message), undefined);
}

function whyUnparsed(message) {
  try {
    parse(message);
  } catch (error) {
    return error.message;
  }
}

/** What a message asks of its values. A language may make a plural of a number, or do without one. */
function placeholdersOf(message) {
  const needs = elementsOf(message).flatMap(({ type, value, style, options, plural }) => {
    if (type === ARGUMENT || (type === NUMBER && !style)) return `{${value}}`;
    if (type === POUND) return `{${plural}}`;
    if (type === NUMBER) return `{${value}, number, ${JSON.stringify(style.parsedOptions ?? style)}}`;
    if (type === DATE || type === TIME) return `{${value}, date}`;
    if (type === SELECT) return Object.keys(options).map((option) => `{${value}, select, ${option}}`);
    return type === PLURAL ? `${value}` : [];
  });
  // A value that is shown may be counted too.
  return [...new Set(needs)].filter((need) => !needs.includes(`{${need}}`));
}

const machineryOf = (message) =>
  message.match(/\]\(command:[^)]*\)|\$\([\w~-]+\)|`[^`]+`|\$[A-Z_]+|\bmuster\.\w+(\.\w+)*/g) ?? [];

/** The stretches of wording between placeholders, without the name of a field that may lead one. */
const wordingOf = (message, isIcu) =>
  (isIcu
    ? elementsOf(message).flatMap(({ type, value }) => (type === LITERAL ? value : []))
    : message.split('\n')
  )
    .map((text) => machineryOf(text).reduce((rest, piece) => rest.replace(piece, ''), text))
    .map((text) => text.replace(/^[a-z]\w*: /, '').replace(NAMES, ''))
    .map((text) => (text.match(/\p{L}{2,}/gu) ?? []).join(' '))
    .filter(Boolean);

function differences(ours, theirs) {
  const lacks = ours.filter((item) => !theirs.includes(item)).map((item) => `lacks ${item}`);
  return [...lacks, ...theirs.filter((item) => !ours.includes(item)).map((item) => `adds ${item}`)];
}

const eachMessage =
  (faultsOf) =>
  ({ english, translated, ...rest }) =>
    Object.keys(translated)
      .filter((key) => key in english)
      .map((key) => [key, [...new Set(faultsOf(translated[key], english[key], rest))]])
      .filter(([, faults]) => faults.length > 0)
      .map(([key, faults]) => `${key}: ${faults.join(', ')}`);

export const missingKeys = ({ english, translated }) =>
  Object.keys(english).filter((key) => !translated[key]?.trim());

export const spareKeys = ({ english, translated }) =>
  Object.keys(translated).filter((key) => !(key in english));

export const unparsed = eachMessage((message) => [whyUnparsed(message) ?? []].flat());

export const changedPlaceholders = eachMessage((message, original) =>
  differences(placeholdersOf(original), placeholdersOf(message)),
);

export const changedMachinery = eachMessage((message, original) =>
  differences(machineryOf(original), machineryOf(message)),
);

/** In Muster's languages these categories hold one number each, so an exact case stands for them. */
const EXACT = { zero: '=0', one: '=1', two: '=2' };

export const incompletePlurals = eachMessage((message, _, { language }) => {
  const { pluralCategories } = new Intl.PluralRules(language).resolvedOptions();
  return elementsOf(message)
    .filter(({ type }) => type === PLURAL)
    .flatMap(({ value, options }) =>
      pluralCategories
        .filter((category) => !options[category] && !options[EXACT[category]])
        .map((category) => `{${value}} lacks ${category}`),
    );
});

export const leftInEnglish = eachMessage((message, original, { language, isIcu = true }) =>
  wordingOf(message, isIcu)
    .filter((text) => wordingOf(original, isIcu).includes(text))
    .filter((text) => !SAME_WORDS[language]?.includes(text.toLowerCase()))
    .map((text) => `“${text}”`),
);
