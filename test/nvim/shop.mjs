// A project with a failing test, and the two edits that the scripted model makes in it.
export const SHOP = {
  "cart.mjs": `export function total(items) {
  let sum = 0;
  for (let i = 1; i < items.length; i++) {
    sum += items[i].price;
  }
  return sum;
}

export function count(items) {
  return items.length;
}

export function receipt(items) {
  return "Total: " + total(items);
}
`,
  "cart.test.mjs": `import { total } from "./cart.mjs";

const sum = total([{ price: 2 }, { price: 3 }]);
console.log(sum === 5 ? "1 passed" : "Expected 5, got " + sum);
process.exitCode = Number(sum !== 5);
`,
};

export const FIX = [
  { old_text: "i = 1", new_text: "i = 0" },
  { old_text: "+ total(items);", new_text: "+ total(items).toFixed(2);" },
];
