package io.cairn.bench.contender;

import io.cairn.bench.driver.Driver;
import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.CairnSubject;
import io.cairn.cli.local.LocalCluster;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.DirectoryPolicy;
import io.cairn.client.RelayoutProgress;
import io.cairn.protocol.Defaults;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Cairn as {@code cairn up} starts it. As a program, it drives the cluster whose credential it is given. */
public final class CairnCluster implements Contender {
    public static final String NAME = "cairn";

    private final Path repository;
    private final Site site;
    private final LocalCluster cluster;
    private final LocalCluster.Options shape;

    public CairnCluster(Path repository, Site site, List<String> nodeOptions) {
        this(repository, site, nodeOptions, LocalCluster.Options.DEFAULT);
    }

    public CairnCluster(Path repository, Site site, List<String> nodeOptions, LocalCluster.Options shape) {
        this.shape = shape;
        List<String> options = new ArrayList<>(List.of("-XX:AOTCache=" + System.getProperty("cairn.node.aot")));
        options.addAll(nodeOptions);
        this.repository = repository;
        this.site = site;
        this.cluster = new LocalCluster(home(site), options);
    }

    static void main(String[] arguments) throws IOException {
        ClientOptions options = ClientOptions.defaults().withCredential(Path.of(arguments[0]));
        Driver.serve(new CairnSubject(Cairn.connect(options), options));
    }

    public static Path home(Site site) {
        return site.directory().resolve("home");
    }

    public Path credential() {
        return cluster.credential();
    }

    /** Kills the node that leads the root shard, as a crash would, and gives its name. */
    public String killMetadataLeader() throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            String leader = cairn.status().getShards(0).getLeader();
            cluster.nodes().stream()
                    .filter(node -> node.name().equals(leader))
                    .findFirst()
                    .orElseThrow(() -> new IOException("the root shard has no leader"))
                    .kill();
            return leader;
        }
    }

    /** The nodes beyond the first three, which are in no Raft group. */
    @Override
    public Processes victims() throws IOException {
        return new Processes(cluster.nodes().stream()
                .skip(Defaults.REPLICAS)
                .map(node -> ProcessHandle.of(node.pid().orElseThrow()).orElseThrow())
                .toList());
    }

    /** Sets the root's policy, and waits until all files follow it. */
    public void follow(DirectoryPolicy policy) throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            cairn.setPolicy(CairnPath.ROOT, policy);
            RelayoutProgress end = cairn.awaitRelayout(CairnPath.ROOT, _ -> {});
            if (!end.isComplete() || end.waitingFiles() > 0) {
                throw new IOException("some files do not follow the policy: " + end);
            }
        }
    }

    @Override
    public void start() throws IOException {
        cluster.up(shape.port(site.port(0)));
    }

    @Override
    public void emptyTrash() throws IOException {
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            cairn.trash().empty();
        }
    }

    @Override
    public List<String> driverArguments() {
        return Site.program(CairnCluster.class, cluster.credential().toString());
    }

    @Override
    public ProcessBuilder listRoot() {
        String command = repository.resolve("cairn").toString();
        return new ProcessBuilder(command, "--credential", cluster.credential().toString(), "ls", "/");
    }
}
