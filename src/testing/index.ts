export { ScriptedModel } from "./model.js";
export { createTestProfile, type TestProfile, type TestProfileOptions } from "./profile.js";
export {
  type Action,
  call,
  emit,
  fail,
  hang,
  type ModelRequest,
  patch,
  run,
  type Step,
  say,
  think,
  waitFor,
} from "./steps.js";
