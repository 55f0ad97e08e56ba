<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>libraries</artifactId>
  <version>0</version>
  <dependencies>
    <dependency><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId><version>2.18.2</version></dependency>
    <dependency><groupId>com.google.code.gson</groupId><artifactId>gson</artifactId><version>2.11.0</version></dependency>
    <dependency><groupId>org.json</groupId><artifactId>json</artifactId><version>20250107</version></dependency>
    <dependency><groupId>io.github.erdtman</groupId><artifactId>java-json-canonicalization</artifactId><version>1.1</version></dependency>
    <dependency><groupId>com.augustcellars.cose</groupId><artifactId>cose-java</artifactId><version>1.1.0</version></dependency>
  </dependencies>
</project>
