import type * as acp from "@agentclientprotocol/sdk/experimental/v2/unstable";
import type { RateLimitSnapshot, RateLimitWindow } from "../../codex/generated/protocol.js";

export const MAIN_ALLOWANCE = "codex";
export const WARNING_PERCENT = 90;

const DAY_MINUTES = 24 * 60;
const WINDOW_NAMES = new Map([
  [DAY_MINUTES, "Daily"],
  [7 * DAY_MINUTES, "Weekly"],
  [30 * DAY_MINUTES, "Monthly"],
]);

export type Meter = acp.QuotaMeter & { label: string };

/** Something that use counts against: the plan as a whole, or one model. */
export interface Allowance {
  id: string;
  /** The plan's own has none. */
  name: string | undefined;
  meters: Meter[];
}

export function allowanceOf(snapshot: RateLimitSnapshot): Allowance {
  const { primary, secondary, credits, individualLimit: cap } = snapshot;
  const id = snapshot.limitId ?? MAIN_ALLOWANCE;
  const meters: Array<Meter | null | false> = [
    primary && windowMeter("primary", primary),
    secondary && windowMeter("secondary", secondary),
    cap && {
      meterId: "spend",
      label: "Spend cap",
      used: amountOf(cap.used),
      limit: amountOf(cap.limit),
      unit: cap.unit === "usd" ? "USD" : "credits",
      ...share(100 - cap.remainingPercent, cap.resetsAt),
    },
    credits?.hasCredits === true &&
      amountOf(credits.balance) !== undefined && {
        meterId: "credits",
        label: "Credits",
        remaining: amountOf(credits.balance),
        unit: "credits",
      },
  ];
  const name = id === MAIN_ALLOWANCE ? undefined : (snapshot.limitName ?? id);
  return { id, name, meters: meters.filter((meter): meter is Meter => Boolean(meter)) };
}

function windowMeter(meterId: string, { usedPercent, windowDurationMins: minutes, resetsAt }: RateLimitWindow): Meter {
  if (!minutes) return { meterId, label: "Usage limit", ...share(usedPercent, resetsAt) };
  const [length, window] =
    minutes % DAY_MINUTES === 0
      ? [`${minutes / DAY_MINUTES}-day`, `P${minutes / DAY_MINUTES}D`]
      : minutes % 60 === 0
        ? [`${minutes / 60}-hour`, `PT${minutes / 60}H`]
        : [`${minutes}-minute`, `PT${minutes}M`];
  return { meterId, label: `${WINDOW_NAMES.get(minutes) ?? length} limit`, window, ...share(usedPercent, resetsAt) };
}

function share(usedPercent: number, resetsAtSeconds: number | null): Partial<Meter> {
  return {
    usedPercent,
    resetsAt: resetsAtSeconds ? (new Date(resetsAtSeconds * 1000).toJSON() ?? undefined) : undefined,
    status: usedPercent >= 100 ? "exceeded" : usedPercent >= WARNING_PERCENT ? "warning" : "ok",
  };
}

function amountOf(text: string | null): number | undefined {
  const amount = Number.parseFloat(text ?? "");
  return Number.isFinite(amount) ? amount : undefined;
}
