import * as z from 'zod';

const Args = z.array(z.string());

/** One entry of the `muster.profiles` setting. A built-in profile fills in what is left out. */
export const ProfileSetting = z.strictObject({
  provider: z.string().optional(),
  command: z.string().min(1).optional(),
  args: Args.default([]),
  env: z.record(z.string(), z.string()).default({}),
  reportsEvents: z.boolean().default(false),
  resumeArgs: Args.optional(),
  jobArgs: Args.optional(),
});

export type Profile = Omit<z.output<typeof ProfileSetting>, 'provider' | 'command'> & {
  name: string;
  provider: string;
  command: string;
};
