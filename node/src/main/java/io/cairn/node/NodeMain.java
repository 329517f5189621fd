package io.cairn.node;

import io.cairn.protocol.CairnException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Runs the node whose directory is the one argument, until SIGTERM. */
public final class NodeMain {
    /** What a node's JVM should be started with. */
    public static final List<String> JVM_FLAGS = List.of(
            // File bytes stay outside the heap, so a small one with the leanest collector is enough.
            "-Xmx512m",
            "-Xms96m",
            "-Xmn48m",
            "-XX:+UseSerialGC",
            "-XX:MaxDirectMemorySize=1g",
            "-XX:+ExitOnOutOfMemoryError",
            // The counters' file would outlive a killed process.
            "-XX:-UsePerfData",
            "-Dio.netty.leakDetection.level=disabled",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow");

    private NodeMain() {}

    /** If the node cannot start or go on, this prints one line on standard error and exits with status 1. */
    public static void main(String... arguments) {
        if (arguments.length != 1) {
            System.err.println("Usage: NodeMain DIRECTORY");
            System.exit(2);
        }
        try {
            NodeConfig config = NodeConfig.load(Path.of(arguments[0]));
            LogFile.openIn(config.directory());
            Node node = Node.start(config);
            Runtime.getRuntime().addShutdownHook(new Thread(node::close, "stop"));
            throw node.awaitFailure();
        } catch (IOException e) {
            System.err.println("cairn: " + describe(e));
            System.exit(1);
        }
    }

    private static String describe(IOException e) {
        return e instanceof CairnException || e.getClass() == IOException.class
                ? String.valueOf(e.getMessage())
                : e.getMessage() + " (" + e.getClass().getSimpleName() + ")";
    }
}
