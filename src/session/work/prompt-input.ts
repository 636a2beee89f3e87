import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { UserInput } from "../../codex/generated/protocol.js";
import type { AttachedFiles } from "../attached-files.js";
import { invalidParams, quote } from "../errors.js";
import { fileNameOf, linkText, savedFileText, textFileText } from "../projection/attachments.js";
import type { Content } from "../updates.js";

/** Codex replaces other media with a placeholder, and says nothing. */
const MEDIA_TYPES = {
  image: /^image\/(png|jpe?g|gif|webp)$/,
  audio: /^audio\/((x-|vnd\.)?wave?|mpeg|mp3|mp4|(x-)?m4a|webm|ogg)$/,
};
const NOT_BASE64 = /[^A-Za-z0-9+/=]/;

export interface InputRules {
  model: string;
  /** What the model can take in. Unknown for a model that Codex does not list. */
  modalities: string[];
  skill(name: string): UserInput | undefined;
  attachedFiles?: Pick<AttachedFiles, "save"> | undefined;
}

/** A prompt as user input for Codex. Nothing is fetched or read, and what cannot be passed on is refused. */
export function toUserInput(blocks: acp.ContentBlock[], rules: InputRules): UserInput[] {
  if (blocks.length === 0) throw invalidParams("The prompt is empty.");
  return (blocks as Array<Content | (acp.SkillReference & { type: "skill" })>).map((block) => {
    switch (block.type) {
      case "text":
        return textInput(block.text);
      case "resource_link":
        return textInput(linkText(block.name, block.uri));
      case "image":
      case "audio":
        return media(block.type, block.mimeType, block.data, rules);
      case "resource":
        return embedded(block.resource, rules);
      case "skill":
        return rules.skill(block.name) ?? refuse(`There is no skill named ${quote(block.name)}.`);
      default:
        return refuse(`A prompt cannot hold content of type ${quote((block as { type: string }).type)}.`);
    }
  });
}

export function textInput(text: string): UserInput {
  return { type: "text", text, text_elements: [] };
}

function embedded(resource: acp.EmbeddedResourceResource, rules: InputRules): UserInput {
  const { uri } = resource;
  if ("text" in resource) return textInput(textFileText(uri, resource.text));
  const mimeType = bareType(resource.mimeType ?? "");
  const type = (["image", "audio"] as const).find((kind) => MEDIA_TYPES[kind].test(mimeType));
  if (type && rules.modalities.includes(type)) return media(type, mimeType, resource.blob, rules);
  if (!rules.attachedFiles)
    refuse(`${quote(uri)} cannot be passed to a Codex on another machine. Copy it there instead.`);
  const data = resource.blob.replace(/\s+/g, "");
  if (NOT_BASE64.test(data)) refuse(`The content of ${quote(uri)} must be given as base64 data.`);
  return textInput(savedFileText(uri, rules.attachedFiles.save(fileNameOf(uri), Buffer.from(data, "base64"))));
}

function bareType(mimeType: string): string {
  return mimeType.replace(/;.*/s, "").trim().toLowerCase();
}

function media(type: "image" | "audio", declaredType: string, encoded: string, rules: InputRules): UserInput {
  const mimeType = bareType(declaredType);
  const data = encoded.replace(/\s+/g, "");
  if (!MEDIA_TYPES[type].test(mimeType)) refuse(`Codex cannot read ${type} of type ${quote(declaredType)}.`);
  if (!data || NOT_BASE64.test(data)) refuse(`The ${type} must be given as base64 data. Addresses are not fetched.`);
  if (!rules.modalities.includes(type)) {
    refuse(`The model ${rules.model} does not take ${type}. Choose another model.`);
  }
  return { type, url: `data:${mimeType};base64,${data}` } as UserInput;
}

function refuse(reason: string): never {
  throw invalidParams(reason);
}
