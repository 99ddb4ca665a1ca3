<?xml version="1.0" encoding="UTF-8"?>
<Configuration shutdownHook="disable">
  <Appenders>
    <Console name="json" target="SYSTEM_OUT">
      <JsonTemplateLayout eventTemplateUri="classpath:LambdaJsonLayout.json"/>
    </Console>
  </Appenders>
  <Loggers>
    <Logger name="dev.outrigger" level="INFO"/>
    <!-- At lower levels, libraries log requests, and with them tokens. -->
    <Logger name="software.amazon" level="WARN"/>
    <Root level="WARN">
      <AppenderRef ref="json"/>
    </Root>
  </Loggers>
</Configuration>
