export type { ScriptedAccount } from "./account/account.js";
export { ScriptedModel } from "./model.js";
export { createTestProfile, type TestProfile, type TestProfileOptions } from "./profile.js";
export type { ModelRequest } from "./request.js";
export {
  type Action,
  call,
  cutOff,
  emit,
  expireSignIn,
  fail,
  failAccountCheck,
  hang,
  limits,
  patch,
  run,
  type Step,
  say,
  think,
  tokens,
  waitFor,
} from "./steps.js";
