// What forwarder.js uses and does not define.

/** Follows the forwarder in each mod. See `definition` in tool.go. */
declare const tool: {
  name: string;
  description: string;
  parameters: string;
  source: string;
  takesAgentId: boolean;
  pipRequirements: string[];
  env: Record<string, string>;
  secrets: string[];
  requiresApproval: boolean;
  template: string;
  timeoutSeconds: number;
  runner: string;
  proof: string;
};

interface Letta {
  /** Fires when the mod is unloaded. */
  signal: AbortSignal;
  tools: {
    register(tool: {
      name: string;
      description: string;
      parameters: object;
      approvalPolicy: "auto" | "alwaysAsk";
      run(call: Call): Promise<Outcome>;
    }): void;
  };
  events: { on(name: "tool_end", handler: () => void): void };
  commands: {
    register(command: { id: string; description: string; run(): { type: "output"; output: string } }): void;
  };
}

interface Call {
  args: Record<string, unknown>;
  agent: { id: string };
  signal: AbortSignal;
  secret(name: string): Promise<string | null>;
}

interface Outcome {
  status: "success" | "error";
  content: string;
}

declare const process: { env: Record<string, string | undefined> };

declare const Buffer: {
  from(text: string, encoding?: "base64"): { toString(encoding?: "base64"): string };
};
