# Compiles, packages, tests and bundles a program. Files travel from step to step, so the agents share no folder.
#
#     dunlin run -f release.yaml --param version=2.0
#
# It runs on any pool. With agents that have --attr role=build and role=test, each does its part.
name: release
defaults:
  params: {version: ["1.0"]}
  prefer: agent.role == 'build'
  time-limit: 10m
steps:
  jar:
    type: ant
    with:
      target: jar
      properties: {version: "{version}"}
    in: [build.xml, src]
    out: build/*.jar
  test:
    after: jar
    prefer: agent.role == 'test'
    type: java
    with:
      main: greeter.Greeter
      classpath: build/greeter-{version}.jar
      arguments: --expect-version {version}
  bundle:
    after: [jar, test]
    prefer: agent.role == 'test'
    type: ant
    with:
      target: bundle
      properties: {version: "{version}", jar.sha256: "{jar.sha256}"}
    in: [build.xml, bin]
    out: dist/*
  announce:
    after: bundle
    type: script
    with:
      script: echo "Released greeter {version} with the checksum {bundle.sha256}."
  alarm:
    after: [jar, test, bundle]
    when: failure
    type: command
    with: {program: echo, arguments: "'The release of {version} has failed.'"}
