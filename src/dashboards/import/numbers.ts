export type Decimal = 'point' | 'comma';

const shape = (group: string, mark: string) =>
  new RegExp(
    `^(0|[1-9]\\d*|[1-9]\\d{0,2}(?:[${group}'’\\s]\\d{2,3})*[${group}'’\\s]\\d{3})?(?:[${mark}](\\d+))?(?:[eE]([+-]?\\d+))?$`,
  );
const SHAPES = { point: shape(',', '.'), comma: shape('.', ',') };

/** The signs and units that a spreadsheet's formats put around the digits. */
const DRESSED =
  /^([(+\-−]?)(?:\p{Sc}\s*)?([-−]?)([\d.,](?:[\d.,'’\s]*\d)?(?:[eE][+-]?\d+)?)\s?(%?)\p{Sc}?([)-]?)$/u;
const PHONE = /^\+\d[\d\s]{6,}$/;
const IP_ADDRESS = /^(?:(?:25[0-5]|2[0-4]\d|1?\d\d?)(?:\.|$)){4}$/;
const LONGEST = 60;

/** Digits that a number would change, as in a postcode, a phone number or a long id, are no number. */
export function readNumber(text: string, decimal: Decimal): number | undefined {
  if (text.length > LONGEST || PHONE.test(text) || IP_ADDRESS.test(text)) return undefined;
  const [, before, minus, digits, percent, after] = DRESSED.exec(text) ?? [];
  if (digits === undefined || (before === '(') !== (after === ')')) return undefined;

  const [, whole, fraction, exponent] = SHAPES[decimal].exec(digits) ?? [];
  if (whole === undefined && fraction === undefined) return undefined;

  const power = Number(exponent ?? 0) - (percent ? 2 : 0);
  const value = Number(`${whole?.replace(/\D/g, '') ?? 0}.${fraction ?? 0}e${power}`);
  if (!Number.isFinite(value) || (!fraction && !exponent && value > Number.MAX_SAFE_INTEGER))
    return undefined;
  return value !== 0 && ((before && before !== '+') || minus || after) ? -value : value;
}
