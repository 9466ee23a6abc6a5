// Forwards each call of a Python tool to a new E2B sandbox, and runs none of the tool's code itself.

import { describe, runInSandbox } from "./e2b.mjs";

/**
 * See `definition` in tool.go.
 * @typedef {object} Definition
 * @property {string} name
 * @property {string} description
 * @property {string} parameters
 * @property {string} source
 * @property {boolean} takesAgentId
 * @property {string[]} pipRequirements
 * @property {Record<string, string>} env
 * @property {string[]} secrets
 * @property {boolean} requiresApproval
 * @property {string} template
 * @property {number} timeoutSeconds
 * @property {string} runner
 * @property {string} proof
 */

/**
 * @typedef {object} Call
 * @property {Record<string, unknown>} args
 * @property {{ id: string }} agent
 * @property {AbortSignal} signal
 * @property {(name: string) => Promise<string | null>} secret
 */

/** @typedef {{ status: "success" | "error", content: string }} Outcome */

/**
 * @param {Definition} tool
 * @returns {{ name: string, description: string, parameters: object, approvalPolicy: "auto" | "alwaysAsk" }} What the server is told of the tool.
 */
export function declarationOf(tool) {
  return {
    name: tool.name,
    description: tool.description || tool.name,
    parameters: JSON.parse(tool.parameters),
    // In the server's default mode, no other policy asks.
    approvalPolicy: tool.requiresApproval ? "alwaysAsk" : "auto",
  };
}

/**
 * @param {Definition} tool
 * @param {Call} call
 * @param {AbortSignal} reload Fires when the mod is unloaded.
 * @returns {Promise<Outcome>}
 */
export async function forward(tool, call, reload) {
  try {
    checkNumbers(call.args, "");
    const answer = await runInSandbox(tool.template, await cellFor(tool, call), tool.timeoutSeconds, userInterrupt(call.signal, reload));
    const { status, content } = JSON.parse(Buffer.from(answer.replaceAll("'", ""), "base64").toString());
    return { status: status === "success" ? status : "error", content: String(content) };
  } catch (error) {
    return { status: "error", content: `The tool ${tool.name} failed: ${describe(error)}` };
  }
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
 * @param {Definition} tool
 * @param {Call} call
 * @returns {Promise<string>}
 */
async function cellFor(tool, call) {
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
