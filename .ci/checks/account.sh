# The agent's core tests once more, on Codex's built-in provider and the scripted account.
npm run --silent test:account
