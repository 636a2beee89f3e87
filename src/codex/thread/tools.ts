import { messageOf } from "../../base/errors.js";
import type { Handler } from "../connection/server-requests.js";
import type { DynamicToolCallResponse, DynamicToolSpec } from "../generated/protocol.js";
import { type Schema, toJsonSchema, validate } from "../schema.js";

export interface ToolContext {
  threadId: string;
  turnId: string;
  /** Also the id of the `dynamicToolCall` item. */
  callId: string;
  /** Aborts when the turn ends. */
  signal: AbortSignal;
}

/** A function that the model can call. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  schema: Schema<Input>;
  /** A string reaches the model as it is, any other value as JSON, and a thrown error as a failed call. */
  handler(input: Input, context: ToolContext): unknown;
}

/** Infers the handler's input from the schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  return tool;
}

export function toolSpec({ name, description, schema }: Tool): DynamicToolSpec {
  return { type: "function", name, description, inputSchema: toJsonSchema(schema) };
}

export function toolHandler(tools: readonly Tool[]): Handler<"item/tool/call"> {
  return async ({ threadId, turnId, callId, namespace, tool: name, arguments: args }, { signal }) => {
    const tool = namespace ? undefined : tools.find((candidate) => candidate.name === name);
    if (!tool) return undefined;
    try {
      const input = await validate(tool.schema, args, `The input of ${name}`);
      const output = await tool.handler(input, { threadId, turnId, callId, signal });
      return textResult(true, typeof output === "string" ? output : JSON.stringify(output ?? null));
    } catch (error) {
      // The text of a JSON-RPC error would never reach the model.
      return textResult(false, messageOf(error));
    }
  };
}

function textResult(success: boolean, text: string): DynamicToolCallResponse {
  return { success, contentItems: [{ type: "inputText", text }] };
}
