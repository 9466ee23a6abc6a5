// The server starts a schedule's turn only while a client is connected, so the mod is such a client.
// It finds the server's own address and credentials in the server's command line.

import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";

const RECONNECT_MS = 5000;
const TOKEN_SECONDS = 60;

const names = ["listen", "ws-token-file", "ws-token-sha256", "ws-shared-secret-file", "ws-issuer", "ws-audience"];
const flags = parseArgs({ strict: false, options: Object.fromEntries(names.map((name) => [name, { type: "string" }])) }).values;

/** @returns {string} Why the mod cannot connect, or "". */
export function connectionProblem() {
  if (!/^ws:\/\/.+:[1-9]\d*(\/|$)/.test(flags.listen ?? "")) return "the server's --listen address names no port";
  return flags["ws-token-sha256"] ? "the server has only a digest of its token, from --ws-token-sha256" : "";
}

export async function stayConnected() {
  while (!connectionProblem()) {
    await connect().catch(console.error);
    await sleep(RECONNECT_MS, undefined, { ref: false });
  }
}

/** @returns {Promise<void>} Settles when the connection ends. */
async function connect() {
  const url = new URL(flags.listen ?? "");
  url.hostname = { "0.0.0.0": "127.0.0.1", "[::]": "[::1]" }[url.hostname] ?? url.hostname;
  if (url.pathname === "/") url.pathname = "/ws";
  const socket = new WebSocket(url, { headers: { Authorization: `Bearer ${token()}` } });
  await new Promise((resolve) => {
    socket.onclose = resolve;
    socket.onerror = resolve;
  });
}

/** @returns {string} */
function token() {
  const file = flags["ws-token-file"] ?? flags["ws-shared-secret-file"];
  const secret = file ? readFileSync(file, "utf8").trim() : "";
  if (!flags["ws-shared-secret-file"]) return secret;
  const claims = { exp: Math.floor(Date.now() / 1000) + TOKEN_SECONDS, iss: flags["ws-issuer"], aud: flags["ws-audience"] };
  const unsigned = [{ alg: "HS256", typ: "JWT" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${unsigned}.${createHmac("sha256", secret).update(unsigned).digest("base64url")}`;
}
