package io.cairn.client.cluster;

import io.cairn.protocol.wire.ClientProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** What this process tells a shard of itself, so that whoever waits for it can be told where to look. */
final class ThisProcess {
    static final ClientProcess DESCRIPTION = ClientProcess.newBuilder()
            .setHost(hostName())
            .setPid(ProcessHandle.current().pid())
            .build();

    private ThisProcess() {}

    /** {@code InetAddress} would look the name up, which can take seconds. */
    private static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException hidden) {
            return "an unknown host";
        }
    }
}
