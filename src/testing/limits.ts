import type { Limits, LimitWindow } from "./steps.js";

const secondsOf = (date: Date) => Math.floor(date.getTime() / 1000);

/** Limits as the headers of an HTTP response give them. */
export function limitHeaders({ primary, secondary }: Limits): Record<string, string> {
  const headers = (name: string, window: LimitWindow | undefined) =>
    window && {
      [`x-codex-${name}-used-percent`]: String(window.usedPercent),
      [`x-codex-${name}-window-minutes`]: String(window.windowMinutes),
      [`x-codex-${name}-reset-at`]: String(secondsOf(window.resetsAt)),
    };
  return { ...headers("primary", primary), ...headers("secondary", secondary) };
}

/** Limits as an event on a WebSocket gives them. */
export function limitEvent({ primary, secondary }: Limits): Record<string, unknown> {
  const describe = (window: LimitWindow | undefined) =>
    window && {
      used_percent: window.usedPercent,
      window_minutes: window.windowMinutes,
      reset_at: secondsOf(window.resetsAt),
    };
  return { type: "codex.rate_limits", rate_limits: { primary: describe(primary), secondary: describe(secondary) } };
}

/** Limits as the backend's usage endpoint gives them. */
export function limitReport({ primary, secondary }: Limits): Record<string, unknown> {
  const describe = (window: LimitWindow | undefined) =>
    window && {
      used_percent: Math.round(window.usedPercent),
      limit_window_seconds: window.windowMinutes * 60,
      reset_after_seconds: secondsOf(window.resetsAt) - secondsOf(new Date()),
      reset_at: secondsOf(window.resetsAt),
    };
  const isReached = [primary, secondary].some((window) => window && window.usedPercent >= 100);
  return {
    allowed: !isReached,
    limit_reached: isReached,
    primary_window: describe(primary),
    secondary_window: describe(secondary),
  };
}
