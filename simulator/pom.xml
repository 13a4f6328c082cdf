<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dunlin</groupId>
    <artifactId>dunlin</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dunlin-simulator</artifactId>
  <description>Replays workloads through the core on a virtual clock</description>

  <dependencies>
    <dependency>
      <groupId>dev.dunlin</groupId>
      <artifactId>dunlin-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
