# The snippets and links of every page, the examples, and the library's emitted types.
npm run --silent check:docs
