import { patch, run } from "codex-bridge/testing";

/** A small project whose one test fails. */
export const SHOP = {
  "package.json": '{ "type": "module" }\n',
  "cart.js": `export function total(items) {
  let sum = 0;
  for (const { price, count } of items) {
    sum += price * count;
  }
  return sum;
}
`,
  "test.js": `import { total } from "./cart.js";

const sum = total([{ price: 0.1, count: 3 }]);
console.log(sum === 0.3 ? "Passed: the total is in whole cents" : \`Failed: expected 0.3, got \${sum}\`);
process.exitCode = sum === 0.3 ? 0 : 1;
`,
};

export const RUN_TEST = run("node test.js");

export const FIX = patch(`*** Update File: cart.js
@@
   }
-  return sum;
+  return Math.round(sum * 100) / 100;
 }`);

/** Edits one file and deletes another. */
export const FIX_AND_DELETE = patch(`*** Update File: cart.js
@@
-  return sum;
+  return Math.round(sum);
*** Delete File: test.js`);

export const PUBLISH = run("touch published", { escalate: "Publishing needs the network" });
