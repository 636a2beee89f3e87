import { isRecord } from "../../base/json.js";
import type { DynamicToolCallOutputContentItem, JsonValue, McpToolCallResult } from "../../codex/generated/protocol.js";
import { type Content, textBlock } from "../updates.js";
import { fenced, mediaContent } from "./messages.js";

export function mcpContent({ content, structuredContent }: McpToolCallResult): Content[] {
  const blocks = content.map(mcpBlock);
  const hasText = blocks.some(({ type }) => type === "text");
  // A server that sends text beside structured content repeats itself there.
  return structuredContent === null || structuredContent === undefined || hasText
    ? blocks
    : [...blocks, jsonBlock(structuredContent)];
}

export function dynamicContent(item: DynamicToolCallOutputContentItem): Content {
  if (item.type === "inputImage") return mediaContent("image", item.imageUrl);
  if (item.type === "inputAudio") return mediaContent("audio", item.audioUrl);
  return item.type === "inputText" ? textBlock(item.text) : jsonBlock(item);
}

export function searchResults(results: JsonValue[] | null): Content[] {
  return (results ?? []).flatMap((result) => {
    if (!isRecord(result) || typeof result.url !== "string") return [];
    return {
      type: "resource_link",
      uri: result.url,
      name: typeof result.title === "string" ? result.title : result.url,
    };
  });
}

/** MCP's blocks are ACP's, but a server can send anything. What is not well formed is shown as JSON. */
function mcpBlock(block: JsonValue): Content {
  if (!isRecord(block)) return jsonBlock(block);
  const { type, text, data, mimeType, uri, name, resource } = block;
  if (type === "text" && typeof text === "string") return textBlock(text);
  if ((type === "image" || type === "audio") && typeof data === "string" && typeof mimeType === "string") {
    return { type, data, mimeType };
  }
  if (type === "resource_link" && typeof uri === "string")
    return { type, uri, name: typeof name === "string" ? name : uri };
  if (type === "resource" && isRecord(resource) && typeof resource.uri === "string") {
    const source = { uri: resource.uri, mimeType: typeof resource.mimeType === "string" ? resource.mimeType : null };
    if (typeof resource.text === "string") return { type, resource: { ...source, text: resource.text } };
    if (typeof resource.blob === "string") return { type, resource: { ...source, blob: resource.blob } };
  }
  return jsonBlock(block);
}

function jsonBlock(value: unknown): Content {
  return textBlock(fenced(JSON.stringify(value, null, 2), "json"));
}
