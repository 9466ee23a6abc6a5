// Keeps denied tools out of the model's requests. This only saves tokens and confusion. The guards are
// the deny rules and the hook in the server's settings, which need no mod.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { settingsFolder } from "./folders.mjs";
import { read } from "./repository.mjs";
import { taggedToolNames } from "./tagged_tools.mjs";

/** The names of the provider's tools, of every agent that has had a turn. */
const ownTools = new Set();

/** @type {string[] | null} */
let allowed = null;

/** @returns {string[] | null} The tools that the denial leaves alone, or null if there is no denial. */
export function allowedTools() {
  try {
    allowed = JSON.parse(String(read(join(settingsFolder, "settings.json")))).terraformDenial?.offered ?? null;
  } catch {
    // The server empties the file while it rewrites it, so the last list stands.
  }
  return allowed;
}

/**
 * @param {string} name
 * @returns {Internal | undefined} One of the server's private globals, which a later release may lack.
 */
export function internal(name) {
  return Reflect.get(globalThis, Symbol.for(`@letta/${name}`));
}

/** @param {Letta} letta */
export function hideDeniedTools(letta) {
  const filter = internal("toolFilter");
  if (!filter) return;
  letta.events.on("turn_start", (_event, context) => noteOwnTools(context));
  // The filter hides every tool that it does not list. External tools run in the application that registered them.
  filter.getEnabledTools = () => {
    const listed = allowedTools();
    const external = [...(internal("externalTools")?.values() ?? [])].map((tool) => tool.name);
    return listed ? [...listed, ...ownTools, ...taggedToolNames(), ...external] : Object.getPrototypeOf(filter).getEnabledTools.call(filter);
  };
}

/** @param {Context} context */
function noteOwnTools({ memfs }) {
  const mods = memfs.memoryDir && join(memfs.memoryDir, "mods");
  if (!mods || !existsSync(mods)) return;
  for (const file of readdirSync(mods).filter((name) => name.endsWith(".e2b.js"))) ownTools.add(file.slice(0, -".e2b.js".length));
}
