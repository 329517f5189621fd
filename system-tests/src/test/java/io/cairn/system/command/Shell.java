package io.cairn.system.command;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.cairn.cli.Main;
import io.cairn.system.Jvms;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;

/** Runs scripts as a user would, with a {@code cairn} on the path that starts the command from the tests' classes. */
public final class Shell {
    private final Path directory;

    public record Outcome(int status, String out, String err) {
        public void failedWith(int expected, String... phrases) {
            assertThat(err).startsWith("cairn: ").contains(phrases).doesNotContain("Exception", "\tat ");
            assertThat(status).isEqualTo(expected);
        }
    }

    public Shell(Path directory) throws IOException {
        this.directory = directory;
        Path command = Files.createDirectories(directory.resolve("bin")).resolve("cairn");
        String java = Jvms.client(Main.class).stream().collect(joining("' '", "'", "'"));
        Files.writeString(command, "#!/bin/sh\nexec " + java + " \"$@\"\n");
        Files.setPosixFilePermissions(command, PosixFilePermissions.fromString("rwx------"));
    }

    public Path home() {
        return directory.resolve("home");
    }

    /** Gives the output of a script that must succeed, and say nothing on standard error. */
    public String ok(String script) throws IOException, InterruptedException {
        Outcome outcome = run(script);
        assertThat(outcome.err()).as(script).isEmpty();
        assertThat(outcome.status()).as("%s\n%s", script, outcome.out()).isZero();
        return outcome.out();
    }

    public Outcome run(String script) throws IOException, InterruptedException {
        Process process = start(script);
        process.getOutputStream().close();
        return finish(process);
    }

    public Process start(String script) throws IOException {
        ProcessBuilder builder = new ProcessBuilder("bash", "-eo", "pipefail", "-c", script)
                .directory(directory.toFile())
                .redirectError(errors().toFile());
        Map<String, String> environment = builder.environment();
        environment.clear();
        environment.put("PATH", directory.resolve("bin") + ":" + System.getenv("PATH"));
        environment.put("CAIRN_NODE_JAVA_OPTIONS", String.join(" ", Jvms.SHORT_LIVED));
        environment.put("CAIRN_HOME", home().toString());
        return builder.start();
    }

    /** Reads to the end of the output, so it would never return if a node had kept the pipe. */
    public Outcome finish(Process process) throws IOException, InterruptedException {
        String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Outcome(process.waitFor(), out, Files.readString(errors()));
    }

    private Path errors() {
        return directory.resolve("errors");
    }
}
