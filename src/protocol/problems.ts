import type * as z from 'zod';
import problems from '../../l10n/en/problems.json';
import type { Message } from './errors';

type ProblemKey = keyof typeof problems;

/** A schema's own message. It is English there, as the MCP server shows it to agents as it stands. */
export const problem = (key: ProblemKey) => problems[key];

const keyOf = (message: string) =>
  (Object.keys(problems) as ProblemKey[]).find((key) => problems[key] === message);

/** What is wrong with a field, as a message of the catalogue. The issue must hold its input. */
export function describeIssue(issue: z.core.$ZodIssue): Message {
  const own = keyOf(issue.message);
  if (own) return { key: own };

  switch (issue.code) {
    case 'invalid_type':
      if (issue.input === undefined) return { key: 'problem.missing' };
      return {
        key: 'problem.type',
        params: { type: issue.expected === 'record' ? 'object' : issue.expected },
      };
    case 'too_big':
      return { key: 'problem.tooBig', params: bound(issue, issue.maximum) };
    case 'too_small':
      if (issue.minimum === 1 && ['string', 'array'].includes(issue.origin)) return { key: 'problem.empty' };
      return { key: 'problem.tooSmall', params: bound(issue, issue.minimum) };
    case 'invalid_format':
      return { key: 'problem.format', params: { format: issue.format } };
    case 'invalid_value':
      return oneOf(issue.values);
    case 'unrecognized_keys':
      return { key: 'problem.unknownFields', params: { names: issue.keys } };
    case 'invalid_union':
      return 'options' in issue && issue.options ? oneOf(issue.options) : { key: 'problem.invalid' };
    default:
      return { key: 'problem.invalid' };
  }
}

const oneOf = (values: unknown[]): Message => ({
  key: 'problem.oneOf',
  params: { values: values.map(String) },
});

const bound = ({ origin, inclusive }: { origin: string; inclusive?: boolean }, limit: number | bigint) => ({
  what: inclusive === false ? 'exclusive' : origin,
  limit: Number(limit),
});
