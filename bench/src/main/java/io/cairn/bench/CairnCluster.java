package io.cairn.bench;

import io.cairn.cli.bench.CairnSubject;
import io.cairn.cli.local.LocalCluster;
import io.cairn.client.Cairn;
import io.cairn.client.CairnPath;
import io.cairn.client.ClientOptions;
import io.cairn.client.DirectoryPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Cairn as {@code cairn up} starts it. As a program, it drives the cluster whose credential it is given. */
final class CairnCluster implements Contender {
    static final String NAME = "cairn";

    private final Path repository;
    private final Site site;
    private final LocalCluster cluster;

    CairnCluster(Path repository, Site site, List<String> nodeOptions) {
        List<String> options = new ArrayList<>(List.of("-XX:AOTCache=" + System.getProperty("cairn.node.aot")));
        options.addAll(nodeOptions);
        this.repository = repository;
        this.site = site;
        this.cluster = new LocalCluster(home(site), options);
    }

    static void main(String[] arguments) throws IOException {
        Driver.serve(new CairnSubject(Cairn.connect(ClientOptions.defaults().withCredential(Path.of(arguments[0])))));
    }

    static Path home(Site site) {
        return site.directory().resolve("home");
    }

    Path credential() {
        return cluster.credential();
    }

    /** Kills the node that leads the root shard, as a crash would, and gives its name. */
    String killMetadataLeader() throws IOException {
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

    @Override
    public void start() throws IOException {
        cluster.up(LocalCluster.Options.DEFAULT.port(site.port(0)));
        try (Cairn cairn = Cairn.connect(cluster.clientOptions())) {
            // No peer keeps a trash here, and each round needs the space of the last one's files.
            cairn.setPolicy(CairnPath.ROOT, DirectoryPolicy.NONE.withTrash(Duration.ZERO));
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
