# The library as its users meet it: the emitted types, the examples, and the code in its docs.
npm run -s build
npm run -s build:types
node scripts/check-library.mjs
