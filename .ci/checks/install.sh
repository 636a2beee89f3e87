# The package from a tarball and from git, and the single executable, each used outside the checkout.
npm run --silent test:install
