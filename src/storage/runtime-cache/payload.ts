/** One file of the runtime, as the build recorded it. */
export interface PayloadFile {
  /** Relative, with forward slashes. */
  path: string;
  size: number;
  sha256: string;
  isExecutable: boolean;
  /** Where its separately compressed pieces start and end in the payload's bytes. */
  blocks: Array<[start: number, end: number]>;
}

/** What the executable carries besides its own code: Codex, the package's files and the licences. */
export interface Payload {
  /** Covers the list of files and the bytes. */
  sha256: string;
  files: PayloadFile[];
  bytes(): Uint8Array;
}

/** The folder of the payload that holds Codex. */
export const CODEX_FOLDER = "codex";
