// Written by terraform-provider-letta, which undoes any edit.
//
// This mod forwards each call of one Python tool to a new E2B sandbox, and runs none of the tool's
// code itself. The tool is the data at the end of the file.

import { describe, runInSandbox } from "../servermod/e2b.mjs";

/** @param {Letta} letta */
export default function activate(letta) {
  letta.tools.register({
    name: tool.name,
    description: tool.description || tool.name,
    parameters: JSON.parse(tool.parameters),
    // In the server's default mode, no other policy asks.
    approvalPolicy: tool.requiresApproval ? "alwaysAsk" : "auto",
    run: (call) => forward(call, userInterrupt(call.signal, letta.signal)),
  });
  // Without a handler, the server tells the model after 10 seconds that the call is still running, and ends the turn.
  letta.events.on("tool_end", () => {});
  letta.commands.register({
    id: tool.proof,
    description: `Shows that the tool ${tool.name} is loaded`,
    run: () => ({ type: "output", output: `${tool.name} is loaded.` }),
  });
}

/**
 * A call's signal also fires when the mods are reloaded, which must not cut a running tool short.
 * @param {AbortSignal} call
 * @param {AbortSignal} reload
 * @returns {AbortSignal}
 */
function userInterrupt(call, reload) {
  const interrupt = new AbortController();
  const pass = () => reload.aborted || interrupt.abort();
  if (call.aborted) pass();
  call.addEventListener("abort", pass);
  return interrupt.signal;
}

/**
 * @param {Call} call
 * @param {AbortSignal} interrupt
 * @returns {Promise<Outcome>}
 */
async function forward(call, interrupt) {
  try {
    checkNumbers(call.args, "");
    const answer = await runInSandbox(tool.template, await cellFor(call), tool.timeoutSeconds, interrupt);
    const { status, content } = JSON.parse(Buffer.from(answer.replaceAll("'", ""), "base64").toString());
    return { status: status === "success" ? status : "error", content: String(content) };
  } catch (error) {
    return { status: "error", content: `The tool ${tool.name} failed: ${describe(error)}` };
  }
}

/**
 * The server has read the arguments as JavaScript's numbers, which round a long integer. Text is converted whole.
 * @param {unknown} value
 * @param {string} path
 */
function checkNumbers(value, path) {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new Error(`${path} has too many digits for a JSON number, so the tool was not started. Call it again with that number as a string, in quotes.`);
  }
  if (value && typeof value === "object") {
    for (const [key, member] of Object.entries(value)) checkNumbers(member, path ? `${path}.${key}` : key);
  }
}

/**
 * All that varies travels as base64, since E2B pastes other values into Python unescaped.
 * @param {Call} call
 * @returns {Promise<string>}
 */
async function cellFor(call) {
  /** @type {[string, string][]} */
  const secrets = [];
  for (const name of tool.secrets) {
    const value = await call.secret(name);
    if (value === null) throw new Error(`the agent has no secret ${name}, so the tool was not started`);
    secrets.push([name, value]);
  }
  const job = {
    name: tool.name,
    source: tool.source,
    requirements: tool.pipRequirements,
    env: tool.env,
    agent_id: call.agent.id,
    arguments: tool.takesAgentId ? { ...call.args, agent_id: call.agent.id } : call.args,
    secrets: Object.fromEntries(secrets),
  };
  return `${tool.runner}\nawait answer("${Buffer.from(JSON.stringify(job)).toString("base64")}")`;
}
