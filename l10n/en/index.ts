import agents from './agents.json';
import codex from './codex.json';
import core from './core.json';
import editor from './editor.json';
import opencode from './opencode.json';
import sidebar from './sidebar.json';

export const english = { ...agents, ...codex, ...core, ...editor, ...opencode, ...sidebar };
