package io.cairn.system.fault.rig;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import io.cairn.client.Cairn;
import io.cairn.client.ClientOptions;
import io.cairn.protocol.wire.ClusterStatus;
import io.cairn.system.MountProcess;
import io.cairn.system.Patience;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** A cluster of real processes on loop devices, in a network of its own, and the means to harm it. */
public final class Rig {
    /** Runs on a thread inside the rig's network. Only that thread, and those it starts, can reach the cluster. */
    public interface Scenario {
        void play(Rig rig) throws Exception;
    }

    private final Site site;
    private final SplittableRandom random;
    private final Network network;
    private final List<Machine> machines;
    private final Observer observer;

    private Rig(Site site, long seed) throws IOException {
        this.site = site;
        this.random = new SplittableRandom(seed);
        try {
            Kernel.run("xfs_io", "-V");
            network = new Network();
            machines = site.buildMachines();
            machines.forEach(machine -> network.admit(machine.party()));
        } catch (IllegalStateException | UncheckedIOException e) {
            throw new Unfit(e);
        }
        observer = site.own(new Observer(site.credential(), machines));
    }

    /** As {@link #run(Layout, long, Scenario)}, with the system property {@code seed}, or else 1. */
    public static void run(Layout layout, Scenario scenario) throws IOException, InterruptedException {
        run(layout, Long.getLong("seed", 1), scenario);
    }

    /** Plays a scenario on a new, healthy cluster. A failure names the seed, and the folder that keeps the logs. */
    public static void run(Layout layout, long seed, Scenario scenario) throws IOException, InterruptedException {
        Path runs = Files.createDirectories(Path.of("target", "faults").toAbsolutePath());
        Site site = new Site(Files.createTempDirectory(runs, "run"), layout);
        FutureTask<Void> task = new FutureTask<>(() -> play(site, seed, scenario));
        Thread cleaner = new Thread(site::close);
        Runtime.getRuntime().addShutdownHook(cleaner);
        try (site) {
            Thread.ofPlatform().name("rig").daemon().start(task);
            task.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Unfit && !"true".equals(System.getenv("CI"))) {
                abort(e.getCause().getMessage());
            }
            throw new AssertionError(
                    "%s%nThe seed was %d, and the logs are in %s".formatted(e.getCause(), seed, site.root),
                    e.getCause());
        }
        Runtime.getRuntime().removeShutdownHook(cleaner);
        Kernel.run("rm", "-r", "--one-file-system", site.root);
    }

    private static Void play(Site site, long seed, Scenario scenario) throws Exception {
        try (site) {
            Rig rig = new Rig(site, seed);
            rig.start(rig.machines.subList(0, site.founderCount()));
            if (site.hasThreeNodesWithDisks()) {
                rig.awaitHealth();
            } else {
                rig.awaitStatus("writes", ClusterStatus::getWritable);
            }
            scenario.play(rig);
            return null;
        }
    }

    public SplittableRandom random() {
        return random;
    }

    public Network network() {
        return network;
    }

    public Observer observer() {
        return observer;
    }

    public Path folder() {
        return site.root;
    }

    public List<Machine> machines() {
        return machines;
    }

    public Machine machine(String name) {
        return machines.stream()
                .filter(machine -> machine.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    public List<Machine> allBut(Machine one) {
        return machines.stream().filter(machine -> !machine.equals(one)).toList();
    }

    public Machine managerLeader() {
        return machine(awaitStatus("a manager", ClusterStatus::getWritable).getManager());
    }

    public Machine shardLeader() {
        return machine(awaitStatus("a shard leader", ClusterStatus::getWritable)
                .getShards(0)
                .getLeader());
    }

    /** A client with the default options, which is closed with the rig. */
    public Cairn connect() throws IOException {
        return connect(options -> options);
    }

    public ClientOptions options() {
        return ClientOptions.defaults().withCredential(site.credentialFile());
    }

    public Cairn connect(UnaryOperator<ClientOptions> options) throws IOException {
        return own(Cairn.connect(options.apply(options())));
    }

    /** A mount in the rig's folder, which the firewall takes for the given party. */
    public MountProcess mount(String name, Network.Party party) throws IOException {
        return own(MountProcess.launch(site.root.resolve(name), site.credentialFile(), party.gid()))
                .awaitMounted();
    }

    /** Has something closed with the rig, before the nodes are. */
    public <T extends AutoCloseable> T own(T part) {
        return site.own(part);
    }

    public void start(List<Machine> stopped) throws IOException {
        for (Machine machine : stopped) {
            machine.start();
        }
    }

    /** Stops the machines at one instant, and takes from their volumes all that was not synced. */
    public void cutPower(List<Machine> victims) {
        victims.forEach(Machine::freeze);
        victims.forEach(machine -> machine.volumes().forEach(Volume::fail));
        victims.forEach(Machine::kill);
        victims.forEach(machine -> machine.volumes().forEach(Volume::remount));
    }

    /** Blocks all writes to a volume, until the result or the rig is closed. */
    public Closeable hang(Volume volume) {
        return own(volume.hang());
    }

    /** Waits until all data has its full redundancy, and every node is up as the process that it is now. */
    public void awaitHealth() {
        awaitStatus(
                "full health",
                status -> status.getHealth() == ClusterStatus.Health.OK
                        && status.getNodesList().stream()
                                .allMatch(node -> node.getPid()
                                        == machine(node.getNode().getName()).pid()));
    }

    public ClusterStatus awaitStatus(String goal, Predicate<ClusterStatus> reached) {
        return await(goal, observer::status, reached);
    }

    /** Polls until the goal is reached. Fails at once if a node has exited by itself. */
    public <T> T await(String goal, Callable<T> look, Predicate<? super T> reached) {
        return Patience.await().alias(goal).failFast(this::requireNoExit).until(look, reached);
    }

    /** Adds a line to the timeline, which is kept beside the nodes' logs. */
    public void note(String event) throws IOException {
        Files.writeString(site.root.resolve("timeline.log"), Instant.now() + " " + event + "\n", CREATE, APPEND);
    }

    private void requireNoExit() {
        assertThat(machines.stream().filter(Machine::hasExitedByItself))
                .as("nodes that have exited by themselves")
                .isEmpty();
    }

    private static final class Unfit extends IOException {
        private static final long serialVersionUID = 1;

        Unfit(RuntimeException cause) {
            super("needs root, loop devices, ip, nft, mkfs.ext4 and xfs_io: " + cause.getMessage(), cause);
        }
    }
}
