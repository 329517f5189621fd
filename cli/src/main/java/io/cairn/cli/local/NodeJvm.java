package io.cairn.cli.local;

import static java.util.stream.Collectors.joining;

import io.cairn.node.NodeMain;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** How a node's process is started: with this JVM's Java and class path, in the node's own directory. */
public final class NodeJvm {
    private static final String PREPARE = """
            umask 077 && cd "$0" || exit
            # If RocksDB has to unpack its library, each killed node would otherwise leave a copy in /tmp.
            export ROCKSDB_SHAREDLIB_DIR="$0"
            # Payloads in huge pages reach a disk in a few large requests instead of many small ones.
            export GLIBC_TUNABLES="${GLIBC_TUNABLES-glibc.malloc.hugetlb=1}"
            exec "$@"
            """;

    private NodeJvm() {}

    /** Starts from the ahead-of-time cache that the launcher names, if it does. */
    public static List<String> cacheFlags() {
        return Optional.ofNullable(System.getProperty("cairn.node.aot")).stream()
                .map(cache -> "-XX:AOTCache=" + cache)
                .toList();
    }

    /** The command keeps its pid throughout. {@code flags} override the usual ones, and the operator's own override those. */
    public static List<String> command(Path directory, List<String> flags) {
        List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", PREPARE, directory.toString()));
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(NodeMain.JVM_FLAGS);
        command.addAll(flags);
        String own = System.getenv().getOrDefault("CAIRN_NODE_JAVA_OPTIONS", "");
        if (!own.isBlank()) {
            command.addAll(List.of(own.strip().split("\\s+", -1)));
        }
        command.add("-Djava.library.path=" + System.getProperty("java.library.path"));
        command.add("-cp");
        command.add(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(joining(File.pathSeparator)));
        command.add(NodeMain.class.getName());
        command.add(directory.toString());
        return command;
    }
}
