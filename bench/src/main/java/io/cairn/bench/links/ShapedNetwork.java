package io.cairn.bench.links;

import io.cairn.bench.rig.Network;
import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Machines, as namespaces, each with a slow full-duplex link to one switch. They have no route out, and end with their processes. */
final class ShapedNetwork {
    static final int MEGABITS = 100;

    /** A burst of one large segment, and a switch's buffer of 50 ms. */
    private static final String SHAPE = "root tbf rate " + MEGABITS + "mbit burst 96kb latency 50ms";

    private final Site site;
    private final Machine switchRoom;
    private int machines;

    /** What its commands keep goes to its own directory. */
    record Machine(String name, long pid, Path home) {
        ProcessBuilder command(List<String> words) {
            List<String> command =
                    new ArrayList<>(List.of("nsenter", "--target", Long.toString(pid), "--net", "--uts"));
            command.addAll(words);
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().put("CAIRN_HOME", home.toString());
            builder.environment().remove("CAIRN_CREDENTIAL");
            return builder;
        }
    }

    ShapedNetwork(Site site) throws IOException, InterruptedException {
        Network.requireRoot();
        this.site = site;
        this.switchRoom = unplugged(site, "switch");
        run(switchRoom, "ip link add switch up type bridge");
    }

    Machine add(String name) throws IOException, InterruptedException {
        Machine machine = unplugged(site, name);
        run(switchRoom, """
                ip link add %1$s up master switch type veth peer name eth0 netns %2$d
                tc qdisc add dev %1$s %3$s""".formatted(name, machine.pid(), SHAPE));
        run(machine, """
                hostname %s
                ip address add 10.78.0.%d/24 dev eth0
                ip link set lo up
                ip link set eth0 up
                tc qdisc add dev eth0 %s""".formatted(name, ++machines, SHAPE));
        return machine;
    }

    private void run(Machine machine, String script) throws IOException, InterruptedException {
        site.run("network", machine.command(List.of("sh", "-ec", script)));
    }

    private static Machine unplugged(Site site, String name) throws IOException, InterruptedException {
        String log = name + "-namespace";
        Process keeper = site.start(
                log, new ProcessBuilder("unshare", "--net", "--uts", "sh", "-c", "echo ready; exec sleep infinity"));
        site.awaitLog(log, "ready", 1);
        return new Machine(
                name, keeper.pid(), Files.createDirectory(site.directory().resolve(name)));
    }
}
