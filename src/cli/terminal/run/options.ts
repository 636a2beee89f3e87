import { InvalidArgumentError } from "commander";
import { MAX_TIMER_MS } from "../../../base/waiting.js";

const UNIT_MS: Record<string, number> = { "": 1_000, s: 1_000, m: 60_000, h: 3_600_000 };

export interface RunOptions {
  agentArgs: string[];
  resume?: string;
  shared?: boolean;
  model?: string;
  effort?: string;
  mode?: string;
  cd?: string;
  image?: string[];
  outputSchema?: string;
  json?: boolean;
  allow?: string[];
  allowPath?: string[];
  failOnRefusal?: boolean;
  /** In milliseconds. */
  timeout?: number;
}

export function parseDuration(text: string): number {
  const [, amount, unit = ""] = /^(\d*\.?\d+) ?([smh]?)$/.exec(text.trim().toLowerCase()) ?? [];
  const milliseconds = Math.ceil(Number(amount) * (UNIT_MS[unit] ?? 0));
  if (milliseconds > 0 && milliseconds <= MAX_TIMER_MS) return milliseconds;
  throw new InvalidArgumentError("Give seconds, or a time such as 90s, 10m or 1.5h, above 0 and up to 24 days.");
}
