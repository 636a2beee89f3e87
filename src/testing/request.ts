import type { IncomingHttpHeaders } from "node:http";

/** One request that Codex made to the model. */
export interface ModelRequest {
  /** The Responses API request. Over a WebSocket Codex sends only what is new, and `input` is made whole again. */
  body: RequestBody;
  headers: Record<string, string | string[] | undefined>;
  threadId: string;
  /** Set when the request comes from a subagent. */
  parentThreadId: string | undefined;
  /** Whether this model calls its tools from JavaScript, as every model but `gpt-5.5` does. */
  codeMode: boolean;
  /** The text of each user message, oldest first. Codex adds some of its own. */
  userTexts: string[];
  /** What each tool call returned, oldest first. */
  toolOutputs: string[];
}

export type RequestBody = {
  model: string;
  input: InputItem[];
  instructions?: string;
  /** Absent in code mode, where an `additional_tools` item of `input` declares them. */
  tools?: ToolDeclaration[];
  reasoning?: { effort?: string; summary?: string } | null;
  text?: { verbosity?: string; format?: { type: string; name: string; strict: boolean; schema: JsonObject } };
  service_tier?: string;
  [field: string]: unknown;
};

type JsonObject = Record<string, unknown>;
type ContentPart = { type: string; text?: string; image_url?: string; [field: string]: unknown };

type InputItem = {
  /** For example `message`, `reasoning`, `function_call` or `function_call_output`. */
  type?: string;
  role?: string;
  content?: ContentPart[] | null;
  call_id?: string;
  name?: string;
  output?: string | ContentPart[];
  tools?: ToolDeclaration[];
  [field: string]: unknown;
};

type ToolDeclaration = {
  type: string;
  name?: string;
  description?: string;
  strict?: boolean;
  parameters?: JsonObject;
  /** The members of a `namespace`. */
  tools?: ToolDeclaration[];
  [field: string]: unknown;
};

export function describeRequest(headers: IncomingHttpHeaders, body: RequestBody): ModelRequest {
  return {
    body,
    headers,
    threadId: String(headers["thread-id"] ?? ""),
    parentThreadId: headers["x-codex-parent-thread-id"] as string | undefined,
    codeMode: body.input.some((item) => item.type === "additional_tools"),
    userTexts: body.input.filter((item) => item.role === "user").map((item) => textOf(item.content)),
    toolOutputs: body.input.filter((item) => /_output$/.test(String(item.type))).map((item) => textOf(item.output)),
  };
}

function textOf(content: string | ContentPart[] | null | undefined): string {
  return Array.isArray(content) ? content.flatMap((part) => part.text ?? []).join("\n") : String(content ?? "");
}
