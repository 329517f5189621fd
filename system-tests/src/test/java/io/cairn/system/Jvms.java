package io.cairn.system;

import io.cairn.cli.Main;
import io.cairn.cli.local.NodeJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * How the tests start Cairn's processes. Once Maven has packaged Cairn, they run the jars and the ahead-of-time caches
 * that the launcher would, and so start several times sooner. The property {@code cairn.build} may name such a build.
 */
public final class Jvms {
    /** These processes live for seconds, so the optimizing compiler would only take the others' cores. */
    public static final List<String> SHORT_LIVED =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UnlockDiagnosticVMOptions", "-XX:-AOTReplayTraining");

    private static final String TRAIN = """
            build=$0
            source "$build/../../src/main/bash/launch.bash"
            find_java
            exec 9>"$build/lock" && flock 9
            [[ $build/command.aot -nt $1 ]] || train "$build"
            """;

    private static final List<String> COMMAND_CACHE = adoptBuild();

    private Jvms() {}

    public static List<String> nodeFlags() {
        List<String> flags = new ArrayList<>(SHORT_LIVED);
        flags.addAll(NodeJvm.cacheFlags());
        return flags;
    }

    /** What runs a client, up to its arguments. */
    public static List<String> client(Class<?> main, String... flags) {
        List<String> all = new ArrayList<>(SHORT_LIVED);
        all.addAll(COMMAND_CACHE);
        all.addAll(List.of(
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow"));
        all.addAll(List.of(flags));
        return command(main, all);
    }

    public static List<String> command(Class<?> main, List<String> flags) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(flags);
        command.add("-Djava.library.path=" + System.getProperty("java.library.path"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
        return command;
    }

    /** A local cluster passes these three properties on to its nodes. */
    private static List<String> adoptBuild() {
        String build = System.getProperty("cairn.build") != null ? System.getProperty("cairn.build") : trainedStage();
        if (build == null) {
            return List.of();
        }
        System.setProperty("java.class.path", Path.of(build, "lib", "*") + ":" + System.getProperty("java.class.path"));
        System.setProperty("java.library.path", Path.of(build, "native").toString());
        System.setProperty("cairn.node.aot", Path.of(build, "node.aot").toString());
        return List.of(
                "-XX:AOTCache=" + Path.of(build, "command.aot"),
                "-Dcairn.node.aot=" + System.getProperty("cairn.node.aot"));
    }

    /** Null unless the tests run on the jar that was staged with it. */
    private static String trainedStage() {
        Path code = Path.of(URI.create(
                Main.class.getProtectionDomain().getCodeSource().getLocation().toString()));
        if (!code.toString().endsWith(".jar") || !code.getParent().endsWith("cli/target")) {
            return null;
        }
        String stage = code.resolveSibling("stage").toString();
        ProcessBuilder training = new ProcessBuilder("bash", "-c", TRAIN, stage, code.toString());
        training.environment().put("JAVA_HOME", System.getProperty("java.home"));
        Path log = code.resolveSibling("training.log");
        training.redirectErrorStream(true).redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
        try {
            if (training.start().onExit().join().exitValue() != 0) {
                throw new IOException("the launcher's training run failed: see " + log);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return stage;
    }
}
