# The agent in the real Zed.
npm run --silent test:editors
