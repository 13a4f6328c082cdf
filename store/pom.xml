<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.dunlin</groupId>
    <artifactId>dunlin</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>dunlin-store</artifactId>
  <description>Schema, migrations, commits and history queries</description>

  <dependencies>
    <dependency>
      <groupId>dev.dunlin</groupId>
      <artifactId>dunlin-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <version>3.54.1.0</version>
    </dependency>
  </dependencies>
</project>
