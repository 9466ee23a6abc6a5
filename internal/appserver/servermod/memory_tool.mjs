// Since Letta Code 0.34, agents write their memory with the host's shell, which the denial takes away.
// This tool lets a locked-down agent learn. It writes only Markdown files that are in the agent's prompt.

import { join } from "node:path";
import { commit } from "./commit.mjs";
import { allowedTools, internal } from "./denial.mjs";
import { digest, git, read, readLedger } from "./repository.mjs";
import { stored } from "./store.mjs";
import { matches, tagsOf } from "./tags.mjs";

const LABEL = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]{0,63}$/u;
const FRONTMATTER = /^---\n.*?\n---(\n|$)/s;
// The old layout has no limit of its own, and the server cannot compile a prompt from a file of 1 MiB.
const MAX_BYTES = 500_000;

/** @param {Letta} letta */
export function registerMemoryTool(letta) {
  letta.tools.register({
    name: "memory",
    description:
      "Saves text in your long-term memory, which is part of your system prompt in later conversations. " +
      "Use it for what you learn about the user and your work. Each section of your memory has a label, such as human.",
    parameters: {
      type: "object",
      properties: {
        label: { type: "string", description: "The section to write to. A new label starts a new section." },
        text: { type: "string", description: "The text to save." },
        replace: { type: "boolean", description: "Replace the section's whole text, instead of adding to its end. Defaults to false." },
      },
      required: ["label", "text"],
    },
    approvalPolicy: "auto",
    isEnabled: () => allowedTools() !== null && !serverWritesMemory(),
    // The call's signal is ignored: any reload fires it, and the commit should finish.
    run: ({ agent, args, memfs }) => remember(agent.id, memfs.memoryDir, args),
  });
  letta.events.on("tool_start", guardServersOwnTools);
}

/** @returns {boolean} */
function serverWritesMemory() {
  return internal("toolRegistry")?.has("memory") ?? false;
}

/**
 * A fleet names its labels once for all members, so that they hold from an agent's sign-up on.
 * @param {string} agentID
 * @param {Ledger} ledger
 * @returns {string[]}
 */
function readOnlyPaths(agentID, ledger) {
  /** @type {FleetNote[]} */
  const fleets = stored("fleets");
  const labels = fleets.filter((fleet) => matches(fleet, tagsOf(agentID))).flatMap((fleet) => fleet.readOnly ?? []);
  return [...ledger.readOnly, ...labels.flatMap((label) => [`${label}.md`, `system/${label}.md`])];
}

/**
 * @param {string} agentID
 * @param {string | null} memory
 * @param {Record<string, unknown>} args
 * @returns {Promise<string>}
 */
async function remember(agentID, memory, { label, text, replace }) {
  if (!memory) throw new Error("This agent has no memory.");
  if (typeof label !== "string" || !LABEL.test(label) || label.toLowerCase() === "memory" || typeof text !== "string") {
    throw new Error('Give a text, and a label of up to 64 letters, digits, hyphens and underscores. The label "memory" is reserved.');
  }
  const newLayout = (await git(memory, ["ls-tree", "HEAD", "MEMORY.md"])) !== "";
  const path = newLayout ? `${label}.md` : `system/${label}.md`;
  await commit(memory, `Remember in ${label}`, async (ledger) => {
    if (readOnlyPaths(agentID, ledger).some((other) => other.toLowerCase() === path.toLowerCase())) throw new Error(readOnlyReason(label));
    const old = read(join(memory, path));
    const current = old?.toString() ?? `---\n${newLayout ? `name: ${label}\n` : ""}description: ${label}\n---\n`;
    const kept = replace === true ? (FRONTMATTER.exec(current)?.[0] ?? "") : current;
    // The server reads $$, $& and the like as patterns when it builds the prompt, unless the dollar sign is doubled.
    const content = Buffer.from(`${kept.trimEnd()}\n${text.replace(/\$(?=[$&'`])/g, () => "$$").trimEnd()}\n`);
    if (content.length > MAX_BYTES) throw new Error(`${label} is full. Replace its text with a shorter one, or use another label.`);
    return [{ path, before: digest(old), content }];
  });
  return `Saved in ${label}.`;
}

/**
 * Letta Code 0.32 has memory tools of its own, which know nothing of the files that the configuration owns.
 * @param {ToolStart} event
 * @param {Context} context
 * @returns {{ result: { status: "error", output: string } } | undefined}
 */
function guardServersOwnTools({ toolName, args }, { agent, memfs }) {
  if (!memfs.memoryDir || !["memory", "memory_apply_patch"].includes(toolName)) return;
  const patched = [...String(args.input ?? "").matchAll(/^\*\*\* [\w ]+: *(.+?)\s*$/gm)].map((match) => match[1]);
  const targets = [args.file_path, args.old_path, args.new_path, ...patched].map((path) => `/${path}`.replace(/(\.md)?$/, ".md"));
  const owned = readOnlyPaths(agent.id, readLedger(memfs.memoryDir)).find((path) => targets.some((target) => target.endsWith(`/${path}`)));
  return owned ? { result: { status: "error", output: readOnlyReason(owned) } } : undefined;
}

/** @param {string} name */
function readOnlyReason(name) {
  return `${name} is read-only. Save the text under another label.`;
}
