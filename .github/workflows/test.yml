name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: JDK ${{ matrix.jdk }}, ${{ matrix.aws }}
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        include:
          - {jdk: 17, aws: moto}
          - {jdk: 25, aws: moto}
          - {jdk: 17, aws: LocalStack}
    env:
      # A job's own condition cannot read secrets, so each step checks this.
      RUNS: ${{ matrix.aws == 'moto' || secrets.LOCALSTACK_AUTH_TOKEN != '' }}
    steps:
      - if: env.RUNS == 'true'
        uses: actions/checkout@v4
        with:
          persist-credentials: false
      - if: env.RUNS == 'true'
        uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: ${{ matrix.jdk }}
          cache: maven
      - if: env.RUNS == 'true'
        uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - if: matrix.aws == 'moto'
        run: ./check
      - if: matrix.aws == 'LocalStack' && env.RUNS == 'true'
        run: ./check
        env:
          LOCALSTACK_AUTH_TOKEN: ${{ secrets.LOCALSTACK_AUTH_TOKEN }}
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: logs-${{ matrix.jdk }}-${{ matrix.aws }}
          path: |
            **/target/surefire-reports
            **/target/child-logs
