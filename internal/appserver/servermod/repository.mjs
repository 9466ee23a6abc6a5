// An agent's memory is a git repository. These are the plain operations on it.

import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

/**
 * @param {string} program
 * @param {string[]} args
 * @param {{ cwd: string, input?: string, index?: string }} options index takes the place of the repository's own.
 * @returns {Promise<Buffer>} What the program printed. The error of a failure has that text too.
 */
export function run(program, args, { cwd, input = "", index }) {
  const env = index ? { ...process.env, GIT_INDEX_FILE: index } : process.env;
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { cwd, env, encoding: "buffer", maxBuffer: Infinity }, (error, stdout, stderr) =>
      error ? reject(new Error(`${stdout}${stderr}`.trim() || error.message)) : resolve(stdout),
    );
    child.stdin.on("error", () => {});
    child.stdin.end(input);
  });
}

/**
 * @param {string} memory
 * @param {string[]} args
 * @param {{ input?: string, index?: string }} [options]
 * @returns {Promise<string>}
 */
export async function git(memory, args, options) {
  return (await run("git", ["--literal-pathspecs", ...args], { cwd: memory, ...options })).toString().replace(/\n$/, "");
}

/**
 * @param {string} memory
 * @param {string} folder
 * @returns {Promise<{ executable: string[], uncommitted: string[] }>} What no request of the server tells about the files in the folder.
 */
export async function inspect(memory, folder) {
  const committed = await git(memory, ["ls-tree", "-r", "-z", "HEAD", "--", folder]);
  const changed = await git(memory, ["--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", folder]);
  return {
    executable: committed.split("\0").filter((entry) => entry.startsWith("100755")).map((entry) => entry.slice(entry.indexOf("\t") + 1)),
    uncommitted: changed.split("\0").filter(Boolean).map((entry) => entry.slice("XY ".length)),
  };
}

/**
 * @param {string} file
 * @returns {Buffer | null} null if nothing is there, or a folder is.
 */
export function read(file) {
  try {
    return readFileSync(file);
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error))) return null;
    throw error;
  }
}

/**
 * A crash leaves the old text or the new one, never a part.
 * @param {string} file
 * @param {object} value
 */
export function writeJSON(file, value) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(`${file}.new`, JSON.stringify(value));
  renameSync(`${file}.new`, file);
}

/**
 * @param {Buffer | null} content
 * @returns {string} "" for a missing file.
 */
export function digest(content) {
  return content ? createHash("sha256").update(content).digest("hex") : "";
}

/**
 * @param {string} memory
 * @param {string} path
 * @returns {string[]} The files that keep a file from being written at the path: one in the place of a folder, or those below it.
 */
export function filesInTheWay(memory, path) {
  const blocking = foldersOf(path).filter((folder) => read(join(memory, folder)));
  if (blocking.length > 0 || !statSync(join(memory, path), { throwIfNoEntry: false })?.isDirectory()) return blocking;
  return readdirSync(join(memory, path), { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map((entry) => relative(memory, join(entry.parentPath, entry.name)));
}

/**
 * @param {string} path
 * @returns {string[]} The folders that the path is in, from the innermost out. The root is not among them.
 */
export function foldersOf(path) {
  const folder = dirname(path);
  return folder === "." ? [] : [folder, ...foldersOf(folder)];
}

/**
 * The provider reads this file too. See `ledger` in ledger.go.
 * @param {string} memory
 * @returns {string}
 */
export function ledgerFile(memory) {
  return join(memory, ".git", "terraform.json");
}

/**
 * @param {string} memory
 * @returns {Ledger}
 */
export function readLedger(memory) {
  return { readOnly: [], awaitingRefresh: {}, moved: {}, ...JSON.parse(read(ledgerFile(memory))?.toString() ?? "{}") };
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function codeOf(error) {
  return /** @type {{ code?: string }} */ (error).code ?? "";
}
