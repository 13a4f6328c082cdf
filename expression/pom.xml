<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dunlin</groupId>
    <artifactId>dunlin</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dunlin-expression</artifactId>
  <description>Requirements, preferences and rules in CEL, for servers and agents alike</description>

  <dependencies>
    <dependency>
      <groupId>dev.dunlin</groupId>
      <artifactId>dunlin-protocol</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.cel</groupId>
      <artifactId>cel</artifactId>
      <version>0.15.0</version>
    </dependency>
  </dependencies>
</project>
