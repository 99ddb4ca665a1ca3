package dev.outrigger.testbed.aws;

import dev.outrigger.testbed.ChildProcess;
import dev.outrigger.testbed.Loopback;
import dev.outrigger.testbed.Programs;
import java.net.URI;
import java.util.List;

/** A running moto server, which emulates AWS. */
record Moto(URI endpoint, ChildProcess process) implements AutoCloseable {
    static Moto start() {
        int port = Loopback.freePort();
        ProcessBuilder command = ChildProcess.command(
                Programs.installed("aws", "moto_server"), List.of("-H", Loopback.HOST, "-p", Integer.toString(port)));
        command.environment().put("MOTO_EC2_LOAD_DEFAULT_AMIS", "false");
        return new Moto(
                URI.create("http://" + Loopback.HOST + ":" + port),
                ChildProcess.start(command).awaitPort(port));
    }

    @Override
    public void close() {
        process.close();
    }
}
