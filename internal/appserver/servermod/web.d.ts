// The parts of the web's APIs that the mod uses.

declare class AbortSignal {
  static any(signals: AbortSignal[]): AbortSignal;
  static timeout(milliseconds: number): AbortSignal;
  aborted: boolean;
  addEventListener(name: "abort", handler: () => void): void;
}
declare class AbortController {
  signal: AbortSignal;
  abort(): void;
}
declare class TextDecoder {
  decode(bytes: Uint8Array, options: { stream: true }): string;
}
interface Response {
  ok: boolean;
  status: number;
  headers: { get(name: string): string | null };
  body: AsyncIterable<Uint8Array> | null;
}
declare const crypto: { randomUUID(): string };
declare function fetch(url: string, options: object): Promise<Response>;
declare function setTimeout(done: (value?: unknown) => void, milliseconds: number): void;
