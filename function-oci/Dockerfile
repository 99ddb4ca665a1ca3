# Build the jars first, from the project's root: mvn -Dquick -DskipTests -pl function-oci -am package
FROM fnproject/fn-java-fdk:jre17-1.0.212
WORKDIR /function
COPY target/lib/ /function/app/
COPY target/outrigger-function-oci.jar /function/app/

# The application's jars come first, so that its Jackson is used and not the FDK's older one.
ENTRYPOINT ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MaxRAMPercentage=65", "-XX:-UsePerfData", \
    "-XX:+ExitOnOutOfMemoryError", "-Djava.library.path=/function/runtime/lib", \
    "-cp", "/function/app/*:/function/runtime/*", "com.fnproject.fn.runtime.EntryPoint"]
CMD ["dev.outrigger.function.oci.Handler::handle"]
