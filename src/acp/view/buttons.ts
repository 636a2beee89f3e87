import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { ApprovalOption } from "../../session/questions/question.js";
import type { ClientProfile } from "../client-profiles.js";

/** The options of an approval that this client can show for what they are. */
export function buttonsFor(profile: ClientProfile, options: ApprovalOption[]): acp.PermissionOption[] {
  return options.filter((option) => isOffered(profile, option)).map(({ effect: _, ...button }) => button);
}

function isOffered({ buttons, personAnswers, stopsAfterRefusal }: ClientProfile, { effect }: ApprovalOption): boolean {
  switch (effect) {
    case "once":
    case "dismiss":
      return true;
    case "refuse":
      return !stopsAfterRefusal;
    case "session":
      return buttons !== "yesOrNo";
    case "stop":
    case "permanent":
      return buttons === "labelled";
    case "switchMode":
      return buttons === "labelled" && personAnswers;
  }
}
