// Makes one commit to an agent's memory, or none.
//
// The commit is built and checked away from the agent's files, and becomes real when the branch moves.
// A journal is written just before that. With the journal, the files can be brought up to date after a crash.

import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { journalsFolder } from "./folders.mjs";
import { lockMemory } from "./lock.mjs";
import { digest, filesInTheWay, foldersOf, git, ledgerFile, read, readLedger, run, writeJSON } from "./repository.mjs";

const MAX_ROUNDS = 5;

export class Refusal extends Error {
  /**
   * @param {"busy" | "changed" | "refused"} kind
   * @param {string} reason
   */
  constructor(kind, reason) {
    super(reason);
    this.kind = kind;
  }
}

/**
 * @param {string} memory The repository's folder.
 * @param {string} message
 * @param {(ledger: Ledger) => Promise<Edit[]>} plan Runs under the lock. It may change the ledger, and may run again.
 */
export async function commit(memory, message, plan) {
  await underLock(memory, async () => {
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const ledger = readLedger(memory);
      if (await attempt(memory, message, await plan(ledger), ledger)) return;
    }
    throw new Refusal("busy", "the agent keeps changing its memory");
  });
}

/** Runs when the server starts. A journal that cannot be finished now is tried again before the next commit. */
export async function finishInterruptedCommits() {
  mkdirSync(journalsFolder, { recursive: true });
  for (const name of readdirSync(journalsFolder).filter((name) => name.endsWith(".json"))) {
    const { memory } = JSON.parse(String(read(join(journalsFolder, name))));
    await underLock(memory, async () => {}).catch(console.error);
  }
}

/**
 * @param {string} memory
 * @param {() => Promise<void>} work
 */
async function underLock(memory, work) {
  const release = await lockMemory(memory);
  if (!release) throw new Refusal("busy", "another writer holds the lock of the agent's memory");
  try {
    await recover(memory);
    await work();
  } finally {
    release();
  }
}

/**
 * @param {string} memory
 * @param {string} message
 * @param {Edit[]} edits
 * @param {Ledger} ledger
 * @returns {Promise<boolean>} False if a file or the branch changed meanwhile. Some writers take no lock, or take it late.
 */
async function attempt(memory, message, edits, ledger) {
  if (edits.length === 0) {
    writeJSON(ledgerFile(memory), ledger);
    return true;
  }
  checkRoom(memory, edits);
  const base = await git(memory, ["rev-parse", "HEAD"]);
  const built = await build(memory, base, message, edits);
  if (edits.some(({ path, before }) => digest(read(join(memory, path))) !== before)) return false;

  /** @type {Journal} */
  const journal = { memory, commit: built, ledger, files: edits.map(({ path, before, content }) => ({ path, before, removed: !content })) };
  writeJSON(journalFile(memory), journal);
  try {
    await git(memory, ["update-ref", "-m", message, "HEAD", built, base]);
  } catch (error) {
    rmSync(journalFile(memory));
    if ((await git(memory, ["rev-parse", "HEAD"])) === base) throw error;
    return false;
  }
  await finish(journal);
  // This hook pushes to the agent's backup remote. Git ignores its failure too.
  await runHook(memory, "post-commit").catch(() => {});
  return true;
}

/**
 * @param {string} memory
 * @param {Edit[]} edits
 */
function checkRoom(memory, edits) {
  const removed = new Set(edits.filter((edit) => !edit.content).map((edit) => edit.path));
  for (const { path } of edits.filter((edit) => edit.content)) {
    const blocking = filesInTheWay(memory, path).find((file) => !removed.has(file));
    if (blocking) throw new Refusal("refused", `the agent's file ${blocking} is in the way of ${path}. Move or delete that file, or choose another path`);
  }
}

/**
 * @param {string} memory
 * @param {string} base
 * @param {string} message
 * @param {Edit[]} edits
 * @returns {Promise<string>} A commit on top of base that the server's hook has accepted. It is base if nothing differs.
 */
async function build(memory, base, message, edits) {
  rmSync(draftsFolder(memory), { recursive: true, force: true });
  mkdirSync(draftsFolder(memory));
  const drafts = edits.map(({ content, executable }, i) => {
    const draft = join(draftsFolder(memory), String(i));
    writeFileSync(draft, content ?? "", { mode: executable ? 0o777 : 0o666 });
    return `${draft}\n`;
  });
  const blobs = (await git(memory, ["hash-object", "-w", "--no-filters", "--stdin-paths"], { input: drafts.join("") })).split("\n");
  // The mode 0 removes an entry. Sorting puts those first, which makes room for a file where a folder was.
  const entries = edits.map(({ path, content, executable }, i) => `${content ? (executable ? 100755 : 100644) : 0} ${blobs[i]}\t${path}\0`);

  const index = join(draftsFolder(memory), "index");
  await git(memory, ["read-tree", base], { index });
  await git(memory, ["update-index", "-z", "--index-info"], { index, input: entries.sort().join("") });
  const tree = await git(memory, ["write-tree"], { index });
  if (tree === (await git(memory, ["rev-parse", `${base}^{tree}`]))) return base;
  // The hook checks the whole memory. A fault in another file must not keep this one from being removed.
  if (edits.some((edit) => edit.content)) {
    await runHook(memory, "pre-commit", index).catch((error) => {
      throw new Refusal("refused", error.message);
    });
  }
  return git(memory, ["commit-tree", tree, "-p", base], { input: message });
}

/**
 * Brings the files, git's index and the ledger up to a commit that the branch has. Running it twice does no harm.
 * @param {Journal} journal
 */
async function finish({ memory, files, ledger }) {
  // A file that somebody has written since the check holds that writer's text, and is left alone.
  const untouched = files.filter(({ path, before }) => [before, ""].includes(digest(read(join(memory, path)))));
  for (const { path } of untouched.filter(({ path, removed }) => removed && read(join(memory, path)))) {
    rmSync(join(memory, path));
    for (const folder of foldersOf(path).map((folder) => join(memory, folder))) {
      if (readdirSync(folder).length === 0) rmdirSync(folder);
    }
  }
  for (const file of untouched.filter((file) => !file.removed)) {
    const [draft, target] = [join(draftsFolder(memory), String(files.indexOf(file))), join(memory, file.path)];
    if (!existsSync(draft)) continue;
    // The server leaves empty folders behind.
    if (!read(target)) rmSync(target, { recursive: true, force: true });
    mkdirSync(dirname(target), { recursive: true });
    renameSync(draft, target);
  }
  writeJSON(ledgerFile(memory), ledger);
  const paths = files.map(({ path }) => `${path}\0`).join("");
  await git(memory, ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", "HEAD"], { input: paths });
  rmSync(journalFile(memory));
  rmSync(draftsFolder(memory), { recursive: true, force: true });
}

/** @param {string} memory */
async function recover(memory) {
  const stored = read(journalFile(memory));
  if (!stored) return;
  /** @type {Journal} */
  const journal = JSON.parse(stored.toString());
  // The crash may have killed git while it held one of its own locks.
  for (const name of ["index", "HEAD", await git(memory, ["symbolic-ref", "HEAD"])]) rmSync(join(memory, ".git", `${name}.lock`), { force: true });
  const missingFromBranch = await git(memory, ["rev-list", "-1", journal.commit, "^HEAD"]);
  if (missingFromBranch) rmSync(journalFile(memory));
  else await finish(journal);
}

/**
 * @param {string} memory
 * @param {string} name
 * @param {string} [index]
 */
async function runHook(memory, name, index) {
  const hook = join(memory, ".git", "hooks", name);
  if (existsSync(hook)) await run(hook, [], { cwd: memory, index });
}

/** @param {string} memory */
function draftsFolder(memory) {
  return join(memory, ".git", "terraform-drafts");
}

/** @param {string} memory */
function journalFile(memory) {
  return join(journalsFolder, `${digest(Buffer.from(memory))}.json`);
}
