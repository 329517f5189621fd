package io.cairn.bench.scaling;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.rig.Cgroups;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Crew;
import io.cairn.cli.local.LocalCluster;
import io.cairn.cli.local.LocalNode;
import io.cairn.client.Access;
import io.cairn.client.Cairn;
import io.cairn.client.CairnFile;
import io.cairn.client.CairnPath;
import io.cairn.protocol.wire.BalanceStep;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/** A local cluster in which each node has the same quota of CPU time, with a few clients and some small files. */
final class BalanceRig implements Closeable {
    static final int NODES = 6;
    static final int FILES = 48;
    static final int THREADS = 48;

    private static final int CLIENTS = 2;
    private static final int FILE_BYTES = 1 << 20;
    private static final int READ_BYTES = 4096;
    private static final int HOG_PROCESSES = 4;

    private final Crew crew = new Crew(() -> Duration.ZERO);
    private final List<Cairn> clients = new ArrayList<>();
    private final List<List<CairnFile>> files = new ArrayList<>();
    private final List<Process> hogs = new ArrayList<>();
    private final Cgroups cgroups;
    private final LocalCluster cluster;
    private final double cores;

    /** What one thread does at each turn. */
    interface Call {
        void make(int thread, RandomGenerator random) throws IOException;
    }

    BalanceRig(Site site, double cores) throws IOException {
        this.cgroups = Cgroups.open();
        this.cores = cores;
        this.cluster = new LocalCluster(CairnCluster.home(site));
    }

    /** Balancing is off, and there are no quotas yet. */
    void start(Site site) throws IOException {
        cluster.up(LocalCluster.Options.DEFAULT.nodes(NODES).port(site.port(0)));
        for (int client = 0; client < CLIENTS; client++) {
            clients.add(Cairn.connect(cluster.clientOptions()));
        }
        byte[] bytes = new byte[FILE_BYTES];
        for (int file = 0; file < FILES; file++) {
            ThreadLocalRandom.current().nextBytes(bytes);
            try (OutputStream out = admin().create(pathOf(file))) {
                out.write(bytes);
            }
        }
        for (Cairn client : clients) {
            files.add(new ArrayList<>());
            for (int file = 0; file < FILES; file++) {
                files.getLast().add(client.open(pathOf(file), Access.READ));
            }
        }
        admin().balancing().turn(false);
    }

    void limit() throws IOException {
        for (LocalNode node : cluster.nodes()) {
            cgroups.limit(node.name(), node.pid().orElseThrow(), cores);
        }
    }

    Cairn admin() {
        return clients.getFirst();
    }

    List<BalanceStep> steps() throws IOException {
        return admin().balancing().report().getStepsList();
    }

    int replicasOf(int file) throws IOException {
        return admin().locate(pathOf(file)).objects().getFirst().nodes().size();
    }

    /** Has other programs take most of a node's quota, and leave the node that they were on. */
    void crowd(String node) throws IOException {
        relent();
        for (int hog = 0; hog < HOG_PROCESSES; hog++) {
            hogs.add(new ProcessBuilder("sh", "-c", "while :; do :; done").start());
            cgroups.limit(node, hogs.getLast().pid(), cores);
        }
    }

    void relent() {
        new Processes(hogs.stream().map(Process::toHandle).toList()).end();
        hogs.clear();
    }

    void read(int thread, int file, RandomGenerator random) throws IOException {
        long position = (long) random.nextInt(FILE_BYTES / READ_BYTES) * READ_BYTES;
        files.get(thread % CLIENTS).get(file).read(ByteBuffer.allocate(READ_BYTES), position);
    }

    void stat(int thread, int file) throws IOException {
        clients.get(thread % CLIENTS).stat(pathOf(file));
    }

    /** Gives the calls a second. */
    double run(int threads, Duration time, Call call) throws IOException {
        return crew.run(threads, time, thread -> _ -> {
                    call.make(thread, ThreadLocalRandom.current());
                    return 1;
                })
                .value();
    }

    @Override
    public void close() throws IOException {
        try (cgroups) {
            relent();
            cgroups.lift();
            crew.close();
            clients.forEach(Cairn::close);
            cluster.down();
        }
    }

    private static CairnPath pathOf(int file) {
        return CairnPath.of("/" + file);
    }
}
