import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import * as z from "zod";
import { invalidParams, quote } from "../session/errors.js";
import type { SetupRequest } from "../session/setup/request.js";
import { parseParams } from "./errors.js";

/** The fields that new, resume, load and fork have in common. */
export interface SetupParams {
  cwd: string;
  additionalDirectories?: string[];
  mcpServers?: unknown[];
  systemPrompt?: { mode: string; content: acp.ContentBlock[] } | null;
  configOptions?: Array<{ configId: string; type?: string; value: unknown }>;
  _meta?: Record<string, unknown> | null;
}

const zMetaPrompt = z.union([z.string(), z.object({ append: z.string() })]).nullish();

export function systemPromptOf({ systemPrompt, _meta }: SetupParams): SetupRequest["systemPrompt"] {
  if (!systemPrompt) {
    // acpx sends its --system-prompt as a string, and its --append-system-prompt as an object.
    const prompt = parseParams(zMetaPrompt, _meta?.systemPrompt, "_meta.systemPrompt");
    if (!prompt) return undefined;
    return typeof prompt === "string" ? { mode: "override", text: prompt } : { mode: "append", text: prompt.append };
  }
  const { mode, content } = systemPrompt;
  if (mode !== "append" && mode !== "override") {
    throw invalidParams(`The system prompt's mode must be append or override, not ${quote(mode)}.`);
  }
  if (content.length === 0 || content.some(({ type }) => type !== "text")) {
    throw invalidParams("A system prompt must consist of text blocks.");
  }
  return { mode, text: content.map((block) => (block as acp.TextContent).text).join("\n\n") };
}

export function initialOptionsOf({ configOptions = [] }: SetupParams): SetupRequest["options"] {
  const seen = new Set<string>();
  return configOptions.flatMap(({ configId: id, type = "id", value }) => {
    if (seen.has(id)) throw invalidParams(`configOptions names ${quote(id)} twice.`);
    seen.add(id);
    return type === "id" || type === "boolean" ? { id, value } : [];
  });
}
