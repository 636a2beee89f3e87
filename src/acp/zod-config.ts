// A schema reads these as it is built, so import this file before any that defines one.
import * as z from "zod";

z.config({
  // Compiling a parser for each schema delays the first answer, and clients send too little to win that back.
  jitless: true,
  // JSON has no cycles. To look for them, zod would build every schema that another one names.
  memoizer: { attach() {}, guard() {}, alloc: (_schema, _payload, empty) => empty },
});
