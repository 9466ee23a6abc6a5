// Turns one of the provider's jobs into the edits of a commit. See `job` in commit.go.

import { statSync } from "node:fs";
import { join } from "node:path";
import { commit, Refusal } from "./commit.mjs";
import { digest, foldersOf, git, read, run } from "./repository.mjs";

const INDEX = "MEMORY.md";

/** @param {Job} job */
export function runJob(job) {
  const { memory, changes = [] } = job;
  return commit(memory, job.message, async (ledger) => {
    /** @type {Edit[]} */
    const edits = [];
    for (const change of changes) {
      edits.push(...(change.from ? await move(memory, change.from, change.path, ledger) : write(memory, change, ledger)));
      if (change.readOnly !== undefined) setReadOnly(ledger, change.path, change.readOnly);
    }
    for (const path of job.needRefresh ?? []) ledger.awaitingRefresh[path] = job.id;
    for (const [path, id] of Object.entries(job.refreshed ?? {})) {
      if (ledger.awaitingRefresh[path] === id) delete ledger.awaitingRefresh[path];
    }
    return job.keepIndexes ? withIndexes(memory, edits) : edits;
  });
}

/**
 * @param {string} memory
 * @param {Change} change
 * @param {Ledger} ledger
 * @returns {Edit[]}
 */
function write(memory, { path, content, remove, executable, expect }, ledger) {
  if (content === undefined && !remove) return [];
  const wanted = content === undefined ? null : Buffer.from(content, "base64");
  const before = digest(read(join(memory, path)));
  // A file that is as wanted is from an earlier attempt, whose answer was lost.
  if (expect !== undefined && before !== expect && before !== digest(wanted)) throw new Refusal("changed", path);
  if (remove) setReadOnly(ledger, path, false);
  delete ledger.moved[path];
  return [{ path, before, content: wanted, executable }];
}

/**
 * The text is read here, under the lock, so that it has all that the agent has learned.
 * @param {string} memory
 * @param {string} from
 * @param {string} to
 * @param {Ledger} ledger
 * @returns {Promise<Edit[]>}
 */
async function move(memory, from, to, ledger) {
  if (ledger.moved[from] === to && Object.hasOwn(ledger.awaitingRefresh, from)) return [];
  const [source, target] = [read(join(memory, from)), read(join(memory, to))];
  const content = source ?? (await run("git", ["cat-file", "blob", `HEAD:${from}`], { cwd: memory }).catch(() => null));
  if (!content) return [];
  if (target && digest(target) !== digest(content)) throw new Refusal("changed", to);
  setReadOnly(ledger, from, false);
  ledger.moved[from] = to;
  delete ledger.moved[to];
  const executable = source !== null && (statSync(join(memory, from)).mode & 0o100) !== 0;
  return [
    { path: from, before: digest(source), content: null },
    { path: to, before: digest(target), content, executable },
  ];
}

/**
 * @param {Ledger} ledger
 * @param {string} path
 * @param {boolean} readOnly
 */
function setReadOnly(ledger, path, readOnly) {
  ledger.readOnly = ledger.readOnly.filter((other) => other !== path).concat(readOnly ? [path] : []);
}

/**
 * In the new layout, the root and each folder that has Markdown need an index. An empty index is added
 * where one is missing, and goes with the last Markdown file of its folder.
 * @param {string} memory
 * @param {Edit[]} edits
 * @returns {Promise<Edit[]>}
 */
async function withIndexes(memory, edits) {
  const markdown = edits.filter(({ path }) => path.endsWith(".md") && !path.startsWith("skills/"));
  if (markdown.length === 0) return edits;
  const byPath = new Map(edits.map((edit) => [edit.path, edit]));
  const files = new Set((await git(memory, ["ls-tree", "-r", "-z", "--name-only", "HEAD"])).split("\0"));
  for (const { path, content } of edits) content ? files.add(path) : files.delete(path);

  const folders = markdown.flatMap(({ path }) => [...foldersOf(path).map((folder) => `${folder}/`), ""]);
  for (const folder of folders) {
    const path = folder + INDEX;
    const onDisk = read(join(memory, path));
    const needed = folder === "" || [...files].some((file) => file !== path && file.startsWith(folder) && file.endsWith(".md"));
    // A removal adds no index but the one that it would take away, so that it works in a folder from the old layout.
    const written = byPath.has(path) || markdown.some((edit) => edit.content && edit.path.startsWith(folder));
    if (needed && written && !files.has(path)) {
      byPath.set(path, { path, before: digest(onDisk), content: (byPath.has(path) ? null : onDisk) ?? Buffer.from("") });
      files.add(path);
    } else if (!needed && !byPath.has(path) && onDisk?.length === 0) {
      byPath.set(path, { path, before: digest(onDisk), content: null });
      files.delete(path);
    }
  }
  return [...byPath.values()];
}
