// Runs code in a new E2B sandbox, with the key and the addresses in the server's environment.

const STOCK_TEMPLATE = "code-interpreter-v1";
const INTERPRETER_PORT = "49999";
const API_TIMEOUT_MS = 60_000;
// E2B ends a sandbox by itself this long after the code's time is up, in case the server has died.
const GRACE_SECONDS = 60;
const MAX_ANSWER_BYTES = 16 * 1024 * 1024;
const RETRIES = 3;
const RETRYABLE_STATUSES = [429, 502, 503, 504];
// What an older E2B can answer to a route that it lacks.
const NO_ROUTE_STATUSES = [400, 404, 405];

/**
 * @typedef {object} Sandbox
 * @property {string} sandboxID
 * @property {string | null} [domain]
 * @property {string | null} [envdAccessToken]
 * @property {string | null} [trafficAccessToken]
 */

/** A failure that lasts until the template or the server's environment is corrected. */
class SetupError extends Error {}

class HTTPError extends Error {
  /**
   * @param {Response} response
   * @param {string} text
   */
  constructor(response, text) {
    super(`HTTP ${response.status}: ${text}`);
    this.response = response;
  }
}

/**
 * Gives the text of the code's last expression.
 * @param {string} template "" for that of the server's environment.
 * @param {string} code
 * @param {number} seconds How long the code may take.
 * @param {AbortSignal[]} interrupts
 * @returns {Promise<string>}
 */
export async function runInSandbox(template, code, seconds, ...interrupts) {
  if (!setting("E2B_API_KEY")) {
    throw new SetupError("the server has no E2B_API_KEY in its environment, and tools run only in E2B");
  }
  // This is not interrupted, or the sandbox would start with nobody knowing its ID.
  const sandbox = await startSandbox(template || setting("E2B_SANDBOX_TEMPLATE_ID") || STOCK_TEMPLATE, seconds + GRACE_SECONDS);
  const timeout = AbortSignal.timeout(seconds * 1000);
  const signal = AbortSignal.any([timeout, ...interrupts]);
  try {
    return resultIn(await execute(sandbox, code, signal));
  } catch (cause) {
    if (timeout.aborted) throw new Error(`it did not finish within ${seconds} seconds, and was stopped`);
    if (signal.aborted) throw new Error("it was interrupted, and may have done part of its work");
    throw new (statusOf(cause) === 502 ? SetupError : Error)("the sandbox's code interpreter gave no result", { cause });
  } finally {
    // A result is worth more than this error, and the sandbox's own timeout is close.
    await callAPI("DELETE", `/sandboxes/${encodeURIComponent(sandbox.sandboxID)}`).catch(() => {});
  }
}

/**
 * Tries a template for the provider. See `modAnswer` in server_mod.go.
 * @param {string} template
 * @returns {Promise<{ failure?: "refused" | "failed", reason?: string }>}
 */
export async function checkTemplate(template) {
  try {
    await runInSandbox(template, "1", 20);
    return {};
  } catch (error) {
    return { failure: error instanceof SetupError ? "refused" : "failed", reason: describe(error) };
  }
}

/**
 * Gives an error with its causes, and without the key.
 * @param {unknown} error
 * @returns {string}
 */
export function describe(error) {
  const text = error instanceof Error ? error.message + (error.cause ? `: ${describe(error.cause)}` : "") : String(error);
  const key = setting("E2B_API_KEY");
  return key ? text.replaceAll(key, "***") : text;
}

/**
 * @param {string} templateID
 * @param {number} timeout
 * @returns {Promise<Sandbox>}
 */
async function startSandbox(templateID, timeout) {
  // The interpreter of a public sandbox runs code for anyone who knows the sandbox's ID.
  const body = { templateID, timeout, network: { allowPublicTraffic: false } };
  try {
    const answer = await callAPI("POST", "/v2/sandboxes", body, { "Idempotency-Key": crypto.randomUUID() }).catch((error) => {
      if (!NO_ROUTE_STATUSES.includes(statusOf(error))) throw error;
      return callAPI("POST", "/sandboxes", { ...body, secure: true });
    });
    const sandbox = JSON.parse(answer);
    if (typeof sandbox?.sandboxID !== "string") throw new Error("the answer names none");
    return sandbox;
  } catch (cause) {
    const lasts = [400, 401, 403, 404].includes(statusOf(cause));
    throw new (lasts ? SetupError : Error)(`E2B started no sandbox from the template ${templateID}`, { cause });
  }
}

/**
 * This is never retried, since the code may have run.
 * @param {Sandbox} sandbox
 * @param {string} code
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
function execute(sandbox, code, signal) {
  const host = `https://${INTERPRETER_PORT}-${sandbox.sandboxID}.${sandbox.domain || domain()}`;
  const headers = {
    "E2b-Sandbox-Id": sandbox.sandboxID,
    "E2b-Sandbox-Port": INTERPRETER_PORT,
    ...(sandbox.envdAccessToken && { "X-Access-Token": sandbox.envdAccessToken }),
    ...(sandbox.trafficAccessToken && { "E2B-Traffic-Access-Token": sandbox.trafficAccessToken }),
  };
  return send(`${setting("E2B_SANDBOX_URL") || host}/execute`, "POST", headers, { code }, signal);
}

/**
 * @param {string} answer One JSON event on each line.
 * @returns {string}
 */
function resultIn(answer) {
  for (const line of answer.split("\n").filter(Boolean)) {
    const event = JSON.parse(line);
    // Its traceback would quote the code, and so the secrets.
    if (event.type === "error") throw new Error(`${event.name}: ${event.value}`);
    if (event.type === "result" && event.is_main_result) return event.text;
  }
  throw new Error("it ended before the tool returned");
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<string>}
 */
async function callAPI(method, path, body, headers) {
  const url = (setting("E2B_API_URL") || `https://api.${domain()}`) + path;
  const deadline = Date.now() + API_TIMEOUT_MS;
  const signal = AbortSignal.timeout(API_TIMEOUT_MS);
  for (let attempt = 0; ; attempt++) {
    try {
      return await send(url, method, { ...headers, "X-API-KEY": setting("E2B_API_KEY") }, body, signal);
    } catch (error) {
      const delay = retryDelay(error, attempt);
      if (attempt === RETRIES || !isRetryable(error) || Date.now() + delay >= deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, delay));
    }
  }
}

/**
 * @param {unknown} error
 * @returns {boolean}
 */
function isRetryable(error) {
  if (!(error instanceof HTTPError)) return neverConnected(error);
  const advice = error.response.headers.get("Should-Retry");
  return advice === null ? RETRYABLE_STATUSES.includes(error.response.status) : advice.toLowerCase() === "true";
}

/**
 * @param {unknown} error
 * @returns {boolean}
 */
function neverConnected(error) {
  if (!(error instanceof Error)) return false;
  if ("syscall" in error) return error.syscall === "connect" || error.syscall === "getaddrinfo";
  if ("code" in error && error.code === "UND_ERR_CONNECT_TIMEOUT") return true;
  return (error instanceof AggregateError ? error.errors : [error.cause]).some(neverConnected);
}

/**
 * @param {unknown} error
 * @param {number} attempt
 * @returns {number} Milliseconds.
 */
function retryDelay(error, attempt) {
  const asked = error instanceof HTTPError && error.response.headers.get("Retry-After");
  const seconds = asked && /^\d+$/.test(asked) ? Number(asked) : 0;
  return seconds * 1000 + 100 * 2 ** attempt * (0.5 + Math.random() / 2);
}

/**
 * @param {unknown} error
 * @returns {number} 0 if there was no answer.
 */
function statusOf(error) {
  return error instanceof HTTPError ? error.response.status : 0;
}

/**
 * @param {string} url
 * @param {string} method
 * @param {Record<string, string>} headers
 * @param {object | undefined} body
 * @param {AbortSignal} signal
 * @returns {Promise<string>}
 */
async function send(url, method, headers, body, signal) {
  const response = await fetch(url, {
    method,
    headers: { ...headers, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    // A redirect would take the key with it.
    redirect: "error",
    signal,
  });
  // A tool can print without end, and this is the server's memory.
  const decoder = new TextDecoder();
  let text = "";
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_ANSWER_BYTES) throw new Error(`its output is larger than ${MAX_ANSWER_BYTES} bytes`);
    text += decoder.decode(chunk, { stream: true });
  }
  if (!response.ok) throw new HTTPError(response, text);
  return text;
}

/** @returns {string} */
function domain() {
  return setting("E2B_DOMAIN") || "e2b.app";
}

/**
 * @param {string} name
 * @returns {string}
 */
function setting(name) {
  return process.env[name]?.trim() ?? "";
}
