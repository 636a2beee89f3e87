/** What a client needs beyond valid frames, and no capability tells. Each departure was seen in that client. */
export interface ClientProfile {
  /** Matches the name in its `clientInfo`. */
  clientName?: RegExp;
  /** Whether a person answers its requests. If so, a question waits for as long as it takes. */
  personAnswers: boolean;
  /** Where its MCP servers are configured. It completes "configured in …". */
  serverSettings: string;
  /**
   * `labelled` shows each option by its name. `onePerKind` shows a label of its own for each kind of option.
   * `yesOrNo` takes every button but the plainest consent for a refusal.
   */
  buttons: "labelled" | "onePerKind" | "yesOrNo";
  /** It cancels the turn after any refusal. */
  stopsAfterRefusal: boolean;
  /** `titleOrFirstDiff` shows the first part of the content if that is a diff, and otherwise the title alone. */
  approvalShows: "everything" | "titleOrFirstDiff";
  /** `unnamed` stacks diffs without their files' names. `needOldText` shows nothing for a new file. */
  diffs: "complete" | "unnamed" | "needOldText";
  /** It folds or leaves out the diffs of a call that has ended, so `/diff` must answer in a message. */
  hidesFinishedDiffs: boolean;
  /** It shows a call as running until an update ends it, even one that began as completed. */
  endsCallsByUpdateOnly: boolean;
  /** How it reads a tool call's title. `cutUnlessCode` ends one at a colon, unless it is in backticks. */
  titles: "plain" | "markdown" | "cutUnlessCode";
  /** The number that it gives a file's first line in `locations`. */
  firstLine: 0 | 1;
  /** It opens a link to a file only in the form `file:///a.js#L3:3`. */
  needsFileUris: boolean;
  /** It shows a terminal's output, and a new row, between prompts. */
  streamsBetweenPrompts: boolean;
  /** It loses slash commands that come straight after a replay. */
  losesEarlyCommands: boolean;
  /** It shows an error's `data` to the user, as JSON. */
  printsErrorData: boolean;
  /** It may prompt a session of another agent process, and starts a new one only on an error of its own wording. */
  mixesUpSessions: boolean;
  /**
   * How it sends the words that were typed: as they are, as the last of its text blocks, as the first of the user's
   * "previous" messages, or without the space before each mention.
   */
  typedWords: "unmarked" | "lastText" | "firstPreviousMessage" | "unspaced";
  /** It is known to have no use for the official adapter's pushes of the sign-in and of Codex's thread status. */
  ignoresStatusPushes: boolean;
  /** Why `--editor-files` would lose text. It completes "cannot be used with …". */
  editorFilesProblem?: string;
}

const GENERIC: ClientProfile = {
  personAnswers: false,
  serverSettings: "your ACP client",
  buttons: "labelled",
  stopsAfterRefusal: false,
  approvalShows: "everything",
  diffs: "complete",
  hidesFinishedDiffs: false,
  endsCallsByUpdateOnly: false,
  titles: "plain",
  firstLine: 1,
  needsFileUris: false,
  streamsBetweenPrompts: false,
  losesEarlyCommands: false,
  printsErrorData: false,
  mixesUpSessions: false,
  typedWords: "unmarked",
  ignoresStatusPushes: false,
};

const EDITOR: ClientProfile = { ...GENERIC, personAnswers: true, serverSettings: "your editor's settings" };

export const CLIENT_PROFILES = {
  zed: {
    ...EDITOR,
    clientName: /^zed\b/i,
    serverSettings: "Zed's settings",
    diffs: "unnamed",
    titles: "markdown",
    firstLine: 0,
    needsFileUris: true,
    streamsBetweenPrompts: true,
    losesEarlyCommands: true,
    printsErrorData: true,
    ignoresStatusPushes: true,
  },
  jetbrains: { ...EDITOR, clientName: /^jetbrains/i },
  codecompanion: {
    ...EDITOR,
    clientName: /^codecompanion/i,
    serverSettings: "CodeCompanion's settings",
    buttons: "onePerKind",
    approvalShows: "titleOrFirstDiff",
    hidesFinishedDiffs: true,
    titles: "cutUnlessCode",
    typedWords: "lastText",
    ignoresStatusPushes: true,
    editorFilesProblem: "CodeCompanion, which reads the disk and writes over the buffer, so unsaved text would be lost",
  },
  avante: {
    ...EDITOR,
    serverSettings: "avante's settings",
    buttons: "yesOrNo",
    diffs: "needOldText",
    endsCallsByUpdateOnly: true,
    mixesUpSessions: true,
    typedWords: "firstPreviousMessage",
    ignoresStatusPushes: true,
    editorFilesProblem: "avante, which writes behind a buffer that has unsaved text, and then never answers",
  },
  "agent-shell": {
    ...EDITOR,
    clientName: /^agent-shell$/i,
    serverSettings: "agent-shell-mcp-servers",
    stopsAfterRefusal: true,
    hidesFinishedDiffs: true,
    typedWords: "unspaced",
    ignoresStatusPushes: true,
  },
  /** Any other client at which a person sits. */
  editor: EDITOR,
  generic: GENERIC,
} satisfies Record<string, ClientProfile>;

export type ProfileName = keyof typeof CLIENT_PROFILES;
export const PROFILE_NAMES = Object.keys(CLIENT_PROFILES) as ProfileName[];

/** The flag decides, then the client's name. `meta` is the `_meta` of its capabilities. */
export function profileFor(
  flag: ProfileName | undefined,
  name: string | undefined,
  meta?: Record<string, unknown> | null,
): ClientProfile {
  if (flag) return CLIENT_PROFILES[flag];
  // Earlier releases of Zed send no name, but do send both of its extensions.
  if (!name) return meta?.terminal_output && meta["terminal-auth"] ? CLIENT_PROFILES.zed : GENERIC;
  return Object.values<ClientProfile>(CLIENT_PROFILES).find(({ clientName }) => clientName?.test(name)) ?? GENERIC;
}
