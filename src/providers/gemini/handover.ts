/** The variable through which a launch tells the mod what to do. */
export const HANDOVER_VARIABLE = 'MUSTER_GEMINI';

export type Handover = {
  mode: 'terminal' | 'job';
  /** The file with the soul and the memory. */
  instructions: string;
  /** The user's own NODE_OPTIONS, without the mod. */
  nodeOptions: string | undefined;
};
