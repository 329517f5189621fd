package io.cairn.bench.contender;

import io.cairn.bench.rig.Site;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Cairn through Hadoop's {@code FileSystem}, driven by the same code as HDFS. */
public final class CairnHadoop implements HadoopContender {
    private final CairnCluster cluster;
    private final Site site;
    private final HadoopTools tools;

    public CairnHadoop(CairnCluster cluster, Site site, HadoopTools tools) {
        this.cluster = cluster;
        this.site = site;
        this.tools = tools;
    }

    @Override
    public void install() throws IOException, InterruptedException {
        tools.install(site);
        Files.createDirectories(configuration());
        Files.writeString(
                configuration().resolve("core-site.xml"),
                Hdfs.xml("fs.defaultFS=cairn:///\nfs.cairn.credential=" + cluster.credential()));
    }

    @Override
    public void start() throws IOException {
        cluster.start();
    }

    @Override
    public Path configuration() {
        return site.directory().resolve("conf");
    }

    @Override
    public void emptyTrash() throws IOException {
        cluster.emptyTrash();
    }

    @Override
    public List<String> driverArguments() {
        return List.of("-cp", tools.classPath(configuration()) + ":" + Hdfs.workloads(), Hdfs.DRIVER);
    }

    @Override
    public ProcessBuilder listRoot() {
        return tools.tool(site, configuration(), "org.apache.hadoop.fs.FsShell", "-ls", "/");
    }
}
