<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <baseDirectory>outrigger-${project.version}</baseDirectory>
  <files>
    <file>
      <source>src/main/archive/bin/outrigger</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <!-- kubectl runs a program of this name on the PATH as "kubectl outrigger". -->
    <file>
      <source>src/main/archive/bin/outrigger</source>
      <outputDirectory>bin</outputDirectory>
      <destName>kubectl-outrigger</destName>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/lib/outrigger.jar</source>
      <outputDirectory>lib</outputDirectory>
    </file>
    <!-- The checkout's README tells how to build, with scripts that the archive lacks. -->
    <file>
      <source>src/main/archive/README.md</source>
      <outputDirectory>.</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <include>examples/**</include>
        <include>SECURITY.md</include>
        <include>infra/*.yaml</include>
        <include>infra/monitoring/**</include>
      </includes>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <useProjectArtifact>false</useProjectArtifact>
      <scope>runtime</scope>
    </dependencySet>
  </dependencySets>
</assembly>
