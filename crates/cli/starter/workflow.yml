name: story
on: [push, pull_request]
permissions:
  contents: read
jobs:
  prove:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # To install from a repository, set the variable STORYPROOF_GIT to its address.
      - run: cargo install --locked ${SOURCE:+--git "$SOURCE"} storyproof-cli
        env:
          SOURCE: ${{ vars.STORYPROOF_GIT }}
      - run: storyproof verify . --format github
      - run: storyproof test . --format github
