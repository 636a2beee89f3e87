import { isRecord } from "../../base/json.js";
import type { RpcErrorBody } from "../../rpc/errors.js";

const MAX_NAMED_PROBLEMS = 3;

/** The SDK says only "Invalid params" and leaves the cause in `data`, which editors do not show. */
export function explained(error: RpcErrorBody): RpcErrorBody {
  if (error.message !== "Invalid params") return error;
  const problems = [...new Set(problemsIn(error.data, "params"))].slice(0, MAX_NAMED_PROBLEMS);
  return problems.length > 0 ? { ...error, message: problems.join("; ") } : error;
}

function problemsIn(tree: unknown, path: string): string[] {
  if (!isRecord(tree)) return [];
  const { _errors: own, ...fields } = tree;
  return [
    ...(Array.isArray(own) ? own.map((problem) => `${path}: ${problem}`) : []),
    ...Object.entries(fields).flatMap(([name, inner]) => problemsIn(inner, `${path}.${name}`)),
  ];
}
