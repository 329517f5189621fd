package io.cairn.system.release;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Machines, as namespaces, on two bridges. All of it is inside network, mount and pid namespaces that end with one
 * process, which ends with this JVM: nothing outside is reached or changed, and nothing can be left behind.
 */
final class Lab implements AutoCloseable {
    /** Its bridge, the machines' interface on it, and their addresses without the last number. */
    enum Network {
        FRONT("front", "eth0", "10.0.0."),
        BACK("back", "eth1", "10.1.0.");

        final String bridge;
        final String device;
        final String prefix;

        Network(String bridge, String device, String prefix) {
            this.bridge = bridge;
            this.device = device;
            this.prefix = prefix;
        }
    }

    /** Where the bridges are. */
    final Host switchRoom;

    private final Path root;
    private final Process keeper;

    /** A machine, as the pid of a process in it. It has its own name, network, home and {@code /srv}. */
    final class Host {
        final String name;
        final Path home;
        private final List<String> entry;

        private Host(String name, List<String> entry) throws IOException {
            this.name = name;
            this.home = Files.createDirectories(root.resolve(name));
            this.entry = entry;
        }

        /** Gives the standard output of a script that must succeed. */
        String run(String script) throws IOException, InterruptedException {
            Path out = Files.createTempFile(root, "out", "");
            Path err = Files.createTempFile(root, "err", "");
            int status = builder(script)
                    .redirectOutput(out.toFile())
                    .redirectError(err.toFile())
                    .start()
                    .waitFor();
            assertThat(status)
                    .as("%s: %s%n%s%s", name, script, Files.readString(out), Files.readString(err))
                    .isZero();
            return Files.readString(out);
        }

        /** Gives the error of a command that must fail. */
        String refusal(String command) throws IOException, InterruptedException {
            return run("timeout 60 " + command + " 2>&1 || status=$?; [[ $status == 1 ]]");
        }

        /** Starts a script whose output goes to a file in the home. */
        Process start(String script, String output) throws IOException {
            return builder(script)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.appendTo(
                            home.resolve(output).toFile()))
                    .start();
        }

        long bytesSent(Network network) throws IOException, InterruptedException {
            // Of the counters after the name, eight are for receiving.
            String counters =
                    run("grep ' " + network.device + ":' /proc/net/dev").split(":", 2)[1];
            return Long.parseLong(counters.strip().split("\\s+", -1)[8]);
        }

        private ProcessBuilder builder(String script) {
            List<String> command = new ArrayList<>(entry);
            command.addAll(List.of("bash", "-eo", "pipefail", "-c", "cd; " + script));
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().clear();
            builder.environment()
                    .putAll(Map.of(
                            "PATH", "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
                            "HOME", home.toString(),
                            "JAVA_HOME", System.getProperty("java.home"),
                            // Making the caches, or compiling well, would take longer than these processes live.
                            "CAIRN_CACHE", "none",
                            "CAIRN_NODE_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1"));
            return builder;
        }
    }

    /** The machines share an empty {@code /opt} and {@code /usr/local/bin}. */
    Lab(Path root) throws IOException, InterruptedException {
        this.root = root;
        this.keeper = new ProcessBuilder(
                        "unshare",
                        "--net",
                        "--mount",
                        "--pid",
                        "--fork",
                        "--kill-child",
                        "--mount-proc",
                        "sh",
                        "-c",
                        "echo ready; exec cat")
                .redirectErrorStream(true)
                .start();
        assertThat(keeper.inputReader().readLine()).isEqualTo("ready");
        String first = Long.toString(keeper.children().findAny().orElseThrow().pid());
        switchRoom = new Host("switch", List.of("nsenter", "--target", first, "--net", "--mount", "--pid"));
        switchRoom.run("""
                mkdir opt bin && mount --bind opt /opt && mount --bind bin /usr/local/bin
                for bridge in front back front-island back-island; do ip link add $bridge up type bridge; done
                """);
    }

    /** Why this machine cannot hold a lab, or nothing. */
    static String unfitness() throws IOException, InterruptedException {
        Process check =
                new ProcessBuilder("sh", "-c", """
                        PATH=$PATH:/usr/sbin:/sbin
                        [ "$(id -u)" = 0 ] || { echo "It needs root."; exit; }
                        [ -c /dev/fuse ] || echo "It needs /dev/fuse."
                        for tool in ip tcpdump nsenter; do command -v $tool >/dev/null || echo "It needs $tool."; done
                        unshare --net --mount --pid --fork --mount-proc ip link add probe type bridge
                        """).redirectErrorStream(true).start();
        String reason = check.inputReader().readAllAsString();
        check.waitFor();
        return System.getProperty("java.home").startsWith("/opt/") ? "It needs a Java outside /opt." : reason.strip();
    }

    Host add(String name, int number, Network... networks) throws IOException, InterruptedException {
        String pid = switchRoom.run("""
                mkdir -p %1$s-srv/disk1 %1$s-mnt
                unshare --net --uts --mount sh -ec '
                  hostname %1$s; mount --bind %1$s-srv /srv; mount --bind %1$s-mnt /mnt; ip link set lo up
                  sleep infinity & echo $!'
                """.formatted(name)).strip();
        List<String> entry = new ArrayList<>(switchRoom.entry);
        entry.addAll(List.of("nsenter", "--target", pid, "--net", "--uts", "--mount"));
        Host host = new Host(name, entry);
        for (Network network : networks) {
            switchRoom.run("ip link add %s up master %s type veth peer name %s netns %s"
                    .formatted(port(host, network), network.bridge, network.device, pid));
            host.run("ip address add %s%d/24 dev %3$s; ip link set %3$s up"
                    .formatted(network.prefix, number, network.device));
        }
        return host;
    }

    /** The hosts go on reaching each other. Packets between them and the rest vanish. */
    void cutOff(List<Host> hosts) throws IOException, InterruptedException {
        plug(hosts, "-island");
    }

    void reconnect(List<Host> hosts) throws IOException, InterruptedException {
        plug(hosts, "");
    }

    private void plug(List<Host> hosts, String suffix) throws IOException, InterruptedException {
        StringBuilder script = new StringBuilder();
        for (Host host : hosts) {
            for (Network network : Network.values()) {
                script.append("ip link set %s master %s%s\n".formatted(port(host, network), network.bridge, suffix));
            }
        }
        switchRoom.run(script.toString());
    }

    private static String port(Host host, Network network) {
        return host.name + "-" + network.bridge;
    }

    /** The kernel kills all that runs in the lab, and only then lets its first process end. */
    @Override
    public void close() throws IOException {
        keeper.getOutputStream().close();
        keeper.onExit().join();
    }
}
