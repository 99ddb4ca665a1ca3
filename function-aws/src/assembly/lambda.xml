<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 http://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>lambda</id>
  <formats>
    <format>zip</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <dependencySets>
    <!-- Whole jars: merging them into one loses Log4j's plugin list, and with it every log line. -->
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <excludes>
        <!-- The SDK's own HTTP clients, which nothing here uses. -->
        <exclude>software.amazon.awssdk:apache5-client</exclude>
        <exclude>software.amazon.awssdk:netty-nio-client</exclude>
        <exclude>io.netty:*</exclude>
        <exclude>org.apache.httpcomponents.client5:*</exclude>
        <exclude>org.apache.httpcomponents.core5:*</exclude>
        <exclude>com.amazonaws:aws-lambda-java-events</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
