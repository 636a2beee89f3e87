import type { ThreadTokenUsage } from "../../codex/generated/protocol.js";
import type { Allowance, Meter } from "./allowance.js";

export function figure(value: number): string {
  return value.toLocaleString("en-US");
}

export function meterName({ name }: Allowance, { label }: Meter): string {
  return name ? `${label} for ${name}` : label;
}

/** For example "42% used, resets at 14:30 (in 2 h 5 min)". */
export function meterReading({ usedPercent, used, limit, remaining, unit, resetsAt }: Meter): string {
  if (usedPercent == null) return `${figure(remaining ?? 0)} left`;
  const amounts = used != null && limit != null ? ` (${figure(used)} of ${figure(limit)} ${unit})` : "";
  return `${Math.floor(usedPercent)}% used${amounts}${resetsAt ? `, ${resetTime(new Date(resetsAt))}` : ""}`;
}

/** It is `undefined` for a model whose context Codex does not know. */
export function contextPercent({ last, modelContextWindow: size }: ThreadTokenUsage): number | undefined {
  return size ? Math.floor((100 * last.totalTokens) / size) : undefined;
}

/** The clock is this machine's, so the wait is given too. */
function resetTime(time: Date): string {
  const now = new Date();
  const minutes = Math.ceil((time.getTime() - now.getTime()) / 60_000);
  const clock = time.toLocaleTimeString("en-GB", { hour: "2-digit", minute: "2-digit" });
  const day = time.toLocaleDateString("en-GB", { weekday: "short", day: "numeric", month: "short" });
  const moment = time.toDateString() === now.toDateString() ? `at ${clock}` : `on ${day} at ${clock}`;
  if (minutes <= 0) return `was due to reset ${moment}`;
  const hours = Math.floor(minutes / 60);
  const wait = hours >= 48 ? [`${Math.round(hours / 24)} days`] : [`${hours} h`, `${minutes % 60} min`];
  return `resets ${moment} (in ${wait.filter((part) => !part.startsWith("0")).join(" ")})`;
}
