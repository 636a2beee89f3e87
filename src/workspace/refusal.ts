export type RefusalCode =
  | "outside"
  | "symlink"
  | "special"
  | "sensitive"
  | "protected"
  | "ignored"
  | "notText"
  | "tooLarge"
  | "missing"
  | "unsafeRoot"
  | "unsupported"
  | "stale"
  | "invalid"
  | "declined"
  | "full"
  | "timeout";

/** A request that was turned down. The message is for the model or the user, and says what to do instead. */
export class Refusal extends Error {
  override name = "Refusal";

  constructor(
    readonly code: RefusalCode,
    message: string,
  ) {
    super(message);
  }
}

/** For callers that leave out what they may not have. Real failures still throw. */
export function skipRefusal(error: unknown): undefined {
  if (error instanceof Refusal) return undefined;
  throw error;
}
