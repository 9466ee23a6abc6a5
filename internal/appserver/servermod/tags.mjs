// The server tells a mod no tags, so they are read from the file in which it keeps each agent.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { settingsFolder } from "./folders.mjs";
import { read } from "./repository.mjs";

const agentsFolder = join(process.env.LETTA_LOCAL_BACKEND_DIR ?? join(settingsFolder, "lc-local-backend"), "agents");

/**
 * @param {string | null} agentID
 * @returns {string[]} None for an agent that has no file.
 */
export function tagsOf(agentID) {
  const record = agentID && read(join(agentsFolder, `${Buffer.from(agentID).toString("base64url")}.json`));
  return record ? (JSON.parse(record.toString()).tags ?? []) : [];
}

/** @returns {string[]} */
export function agentIDs() {
  const files = existsSync(agentsFolder) ? readdirSync(agentsFolder) : [];
  return files.filter((name) => name.endsWith(".json")).map((name) => Buffer.from(name.slice(0, -".json".length), "base64url").toString());
}

/**
 * @param {{ matchTags: string[], excludeTags?: string[] }} selection
 * @param {string[]} tags
 * @returns {boolean}
 */
export function matches({ matchTags, excludeTags = [] }, tags) {
  return matchTags.every((tag) => tags.includes(tag)) && !excludeTags.some((tag) => tags.includes(tag));
}
