extends: default
ignore:
  - target/
  # Test data is kept as kubectl, or a careless user, wrote it.
  - "**/src/test/resources/"
  - cases/
rules:
  braces: {max-spaces-inside: 1}
  comments: {min-spaces-from-content: 1}
  comments-indentation: disable
  document-start: disable
  indentation: {indent-sequences: whatever}
  line-length: disable
  truthy: {check-keys: false}
