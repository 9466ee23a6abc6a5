// The server holds a lock file while it commits to an agent's memory. This module takes the same lock.

import { linkSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, read } from "./repository.mjs";

// The server gives up on a mod's command after 30 seconds.
const WAIT_MS = 20_000;
const POLL_MS = 5;

/**
 * @param {string} memory
 * @returns {Promise<(() => void) | null>} A function that releases the lock, or null if the wait ran out.
 */
export async function lockMemory(memory) {
  const file = join(memory, ".git", "letta-memory-operation.lock");
  for (const deadline = Date.now() + WAIT_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const holder = read(file);
    if (holder && !isAbandoned(holder.toString())) continue;
    if (holder) rmSync(file, { force: true });
    if (publish(file)) return () => rmSync(file, { force: true });
  }
  return null;
}

/**
 * A link appears whole or not at all, so nobody reads a lock that is half written.
 * @param {string} file
 * @returns {boolean}
 */
function publish(file) {
  const draft = `${file}.terraform-${process.pid}`;
  writeFileSync(draft, JSON.stringify({ pid: process.pid, acquiredAt: Date.now() }));
  try {
    linkSync(draft, file);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft);
  }
}

/**
 * @param {string} holder
 * @returns {boolean}
 */
function isAbandoned(holder) {
  try {
    const { pid, acquiredAt } = JSON.parse(holder);
    // In a container, a restarted server has the same process ID.
    if (pid === process.pid) return acquiredAt < Date.now() - process.uptime() * 1000;
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === "ESRCH";
  }
}
