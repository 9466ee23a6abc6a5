// The data that the mod's modules share, and the parts of Letta Code's mod API that they use.

/** See `job` in commit.go. */
interface Job {
  id: string;
  memory: string;
  message: string;
  changes?: Change[];
  keepIndexes?: boolean;
  needRefresh?: string[];
  refreshed?: Record<string, string>;
}

/** See `fileChange` in commit.go. */
interface Change {
  path: string;
  content?: string;
  remove?: boolean;
  from?: string;
  executable?: boolean;
  readOnly?: boolean;
  expect?: string;
}

/** See `storedFile` in store.go. */
interface StoredFile {
  path: string;
  content?: object;
}

/** See `FleetNote` in fleet_note.go. */
interface FleetNote {
  matchTags: string[];
  excludeTags?: string[];
  readOnly?: string[];
}

/** See `ledger` in ledger.go. */
interface Ledger {
  readOnly: string[];
  awaitingRefresh: Record<string, string>;
  moved: Record<string, string>;
}

interface Edit {
  path: string;
  /** The digest of the file on disk when the edit was planned. */
  before: string;
  /** null removes the file. */
  content: Buffer | null;
  executable?: boolean;
}

interface Journal {
  memory: string;
  commit: string;
  ledger: Ledger;
  files: { path: string; before: string; removed: boolean }[];
}

interface Context {
  agent: { id: string };
  memfs: { memoryDir: string | null };
}

interface ToolStart {
  toolName: string;
  args: Record<string, unknown>;
}

interface Letta {
  /** Fires when the mod is unloaded. */
  signal: AbortSignal;
  tools: {
    register(tool: {
      name: string;
      description: string;
      parameters: object;
      approvalPolicy: "auto" | "alwaysAsk";
      isEnabled(context: Context): boolean;
      run(call: Context & import("./forward.mjs").Call): Promise<string | import("./forward.mjs").Outcome>;
    }): () => void;
  };
  commands: {
    register(command: { id: string; description: string; run(call: { args: string }): Promise<{ type: "output"; output: string }> }): void;
  };
  events: {
    on(name: "turn_start", handler: (event: unknown, context: Context) => void): void;
    on(name: "tool_end", handler: () => void): () => void;
    on(name: "tool_start", handler: (event: ToolStart, context: Context) => unknown): void;
  };
}

/** The members that the mod uses of the server's tool filter and of its maps of tools. */
interface Internal {
  getEnabledTools(): string[] | null;
  has(name: string): boolean;
  values(): Iterable<{ name: string }>;
}
