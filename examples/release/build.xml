<?xml version="1.0" encoding="UTF-8"?>
<project name="greeter" default="jar">
  <property name="version" value="0"/>
  <property name="jar" location="build/greeter-${version}.jar"/>
  <property name="bundle" location="dist/greeter-${version}.zip"/>

  <!-- Lines in this file become values that later steps can use. Outside Dunlin, it is a file like any other. -->
  <property environment="env"/>
  <property name="env.DUNLIN_VALUES" location="build/values"/>

  <macrodef name="yield-checksum">
    <attribute name="of"/>
    <sequential>
      <local name="sum"/>
      <checksum file="@{of}" algorithm="SHA-256" property="sum"/>
      <echo file="${env.DUNLIN_VALUES}" append="true" message="sha256=${sum}${line.separator}"/>
    </sequential>
  </macrodef>

  <target name="compile">
    <mkdir dir="build/classes"/>
    <javac srcdir="src" destdir="build/classes" release="17" includeantruntime="false"/>
  </target>

  <target name="jar" depends="compile">
    <jar destfile="${jar}" basedir="build/classes">
      <manifest>
        <attribute name="Main-Class" value="greeter.Greeter"/>
        <attribute name="Implementation-Version" value="${version}"/>
      </manifest>
    </jar>
    <yield-checksum of="${jar}"/>
  </target>

  <!-- It does not depend on "jar": what is released must be the very jar that was tested. -->
  <target name="bundle">
    <checksum file="${jar}" algorithm="SHA-256" property="found"/>
    <fail message="The jar is not the one that was built.">
      <condition>
        <not>
          <equals arg1="${found}" arg2="${jar.sha256}"/>
        </not>
      </condition>
    </fail>
    <zip destfile="${bundle}">
      <zipfileset file="${jar}" fullpath="greeter/lib/greeter.jar"/>
      <zipfileset dir="bin" prefix="greeter/bin" filemode="755"/>
    </zip>
    <yield-checksum of="${bundle}"/>
  </target>
</project>
