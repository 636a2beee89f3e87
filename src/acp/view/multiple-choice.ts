import { randomUUID } from "node:crypto";
import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { Answer, MultipleChoice } from "../../session/questions/question.js";
import type { Client } from "../client.js";
import type { Placement } from "./placement.js";

const SKIP = { optionId: "skip", kind: "reject_once", name: "None of these" } as const;
const NO = { optionId: "no", kind: "reject_once", name: "No" } as const;

type Choice = MultipleChoice["choices"][number];

interface Asker {
  client: Client;
  placement: Placement;
  /** Aborts when the answer is no longer wanted. */
  closed: AbortSignal;
}

/** Asks the model's questions as permission requests, for a client without forms. */
export async function askWithButtons(questions: MultipleChoice[], asker: Asker): Promise<Answer> {
  const answers = new Map<string, string>();
  for (const question of questions) {
    const picked = await (asker.client.profile.buttons === "labelled" ? pickOne : offerEach)(question, asker);
    if (picked === "cancelled") return { type: "cancel" };
    if (picked) answers.set(question.id, picked.label);
  }
  return answers.size > 0 ? { type: "accept", content: Object.fromEntries(answers) } : { type: "decline" };
}

function pickOne({ question, choices }: MultipleChoice, asker: Asker) {
  const description = choices.map((choice) => `- ${describe(choice)}`).join("\n");
  return request(question, description, new Map(choices.map((choice) => [choice.label, choice])), SKIP, asker);
}

/** A client that shows no labels can only be asked for a yes or a no. */
async function offerEach({ question, choices }: MultipleChoice, asker: Asker) {
  for (const [index, choice] of choices.entries()) {
    const title = `${question} Choice ${index + 1} of ${choices.length}: ${choice.label}`;
    const picked = await request(title, describe(choice), new Map([["Yes", choice]]), NO, asker);
    if (picked) return picked;
  }
  return undefined;
}

async function request(
  title: string,
  description: string,
  choicesByButton: Map<string, Choice>,
  refusal: acp.PermissionOption,
  { client, placement: { sessionId, outlet }, closed }: Asker,
): Promise<Choice | "cancelled" | undefined> {
  if (closed.aborted) return "cancelled";
  const offered = [...choicesByButton].map(([name, choice], index) => ({
    optionId: `choice_${index + 1}`,
    name,
    choice,
  }));
  const options = [...offered.map(({ optionId, name }) => ({ optionId, name, kind: "allow_once" })), refusal];
  const toolCall = { type: "tool", id: randomUUID(), title, kind: "other" } as const;
  let picked: Choice | undefined;
  // ACP can ask only about a tool call that the client has seen.
  outlet.send({ ...toolCall, status: "pending" });
  outlet.flush();
  try {
    const response = await client.requestPermission({ sessionId, title, description, toolCall, options }, closed);
    const { outcome, optionId } = (response as { outcome?: Record<string, unknown> } | null)?.outcome ?? {};
    picked = offered.find((button) => outcome === "selected" && button.optionId === optionId)?.choice;
    return outcome === "cancelled" ? outcome : picked;
  } finally {
    outlet.send({ type: "tool", id: toolCall.id, status: picked ? "completed" : "failed" });
  }
}

function describe({ label, description }: Choice): string {
  return description ? `${label}: ${description}` : label;
}
