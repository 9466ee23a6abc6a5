// The parts of Node.js that the mod uses.

declare class Buffer {
  static from(text: string, encoding?: "base64" | "base64url"): Buffer;
  length: number;
  toString(encoding?: "base64" | "base64url"): string;
}
declare class URL {
  constructor(address: string);
  hostname: string;
  pathname: string;
}
declare class WebSocket {
  constructor(url: URL, options: { headers: Record<string, string> });
  onclose: (event: unknown) => void;
  onerror: (event: unknown) => void;
}
declare const console: { error(value: unknown): void };
declare const process: { env: Record<string, string | undefined>; pid: number; uptime(): number; kill(pid: number, signal: 0): void };
interface ImportMeta {
  url: string;
}

declare module "node:child_process" {
  export function execFile(
    program: string,
    args: string[],
    options: { cwd: string; env: object; encoding: "buffer"; maxBuffer: number },
    done: (error: Error | null, stdout: Buffer, stderr: Buffer) => void,
  ): { stdin: { on(event: "error", handler: () => void): void; end(input: string): void } };
}
declare module "node:crypto" {
  interface Hash {
    update(data: Buffer | string): Hash;
    digest(encoding: "hex" | "base64url"): string;
  }
  export function createHash(algorithm: "sha256"): Hash;
  export function createHmac(algorithm: "sha256", key: string): Hash;
}
declare module "node:fs" {
  export function existsSync(path: string): boolean;
  export function linkSync(existing: string, path: string): void;
  export function mkdirSync(path: string, options?: { recursive: true }): void;
  export function readdirSync(path: string): string[];
  export function readdirSync(path: string, options: { recursive: true; withFileTypes: true }): { name: string; parentPath: string; isDirectory(): boolean }[];
  export function readFileSync(path: string): Buffer;
  export function readFileSync(path: string, encoding: "utf8"): string;
  export function renameSync(from: string, to: string): void;
  export function rmdirSync(path: string): void;
  export function rmSync(path: string, options?: { recursive?: true; force: true }): void;
  export function statSync(path: string): { mode: number; mtimeMs: number };
  export function statSync(path: string, options: { throwIfNoEntry: false }): { isDirectory(): boolean } | undefined;
  export function writeFileSync(path: string, content: Buffer | string, options?: { mode: number }): void;
}
declare module "node:path" {
  export function dirname(path: string): string;
  export function join(...parts: string[]): string;
  export function relative(from: string, to: string): string;
}
declare module "node:timers/promises" {
  export function setTimeout(milliseconds: number, value?: undefined, options?: { ref: boolean }): Promise<void>;
}
declare module "node:url" {
  export function fileURLToPath(url: string): string;
}
declare module "node:util" {
  export function parseArgs(config: { strict: false; options: Record<string, { type: string }> }): { values: Record<string, string | undefined> };
}
