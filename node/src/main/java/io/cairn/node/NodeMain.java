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
            // Netty then takes its chunks of 16 MiB without clearing them, so only the pages in use are resident.
            // The launcher must make the nodes' ahead-of-time cache with the same --add-opens.
            "--add-opens=java.base/java.nio=ALL-UNNAMED",
            "-Dio.netty.tryReflectionSetAccessible=true",
            // A request runs much code once each. Compiling it early, in small pieces, gives full speed in seconds.
            // Only the optimizing compiler starts early: the other would double the time that a node takes to start.
            "-XX:Tier4InvocationThreshold=500",
            "-XX:Tier4MinInvocationThreshold=60",
            "-XX:Tier4CompileThreshold=1500",
            "-XX:Tier3InvokeNotifyFreqLog=7",
            "-XX:FreqInlineSize=50",
            "-XX:InlineSmallCode=500",
            "-XX:MaxInlineLevel=6",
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
            Runtime.getRuntime().addShutdownHook(new Thread(node::stop, "stop"));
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
