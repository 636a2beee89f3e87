// The file tools against bare ripgrep, and how long streaming keeps Neovim from its keys.
import { measureFileTools } from "../editor/file-tools.mjs";
import { measureStreaming } from "../editor/streaming.mjs";

await measureFileTools();
await measureStreaming();
