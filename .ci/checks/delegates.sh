# Delegation to the real Claude and Gemini agents, also from Codex's terminal UI.
npm run --silent test:delegates
