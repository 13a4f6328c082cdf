<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dunlin</groupId>
    <artifactId>dunlin</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dunlin-agent</artifactId>
  <description>Senses the machine, and runs and stops attempts</description>

  <dependencies>
    <dependency>
      <groupId>dev.dunlin</groupId>
      <artifactId>dunlin-expression</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <!-- For the built-in type. It runs in a JVM of its own. -->
    <dependency>
      <groupId>org.apache.ant</groupId>
      <artifactId>ant</artifactId>
      <version>1.10.18</version>
    </dependency>
  </dependencies>
</project>
