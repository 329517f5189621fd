package io.cairn.bench.contender;

import io.cairn.bench.rig.Processes;
import io.cairn.bench.rig.Site;
import io.cairn.cli.bench.Subject;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** HDFS from its Maven jars: three DataNodes with one NameNode, or with two and three JournalNodes. */
public final class Hdfs implements HadoopContender {
    public static final String PLAIN = "hdfs";
    public static final String HA = "hdfs-ha";
    static final String DRIVER = "io.cairn.bench.driver.HadoopSubject";

    private static final String PACKAGE = "org.apache.hadoop.hdfs.";
    private static final String NAME_NODE = PACKAGE + "server.namenode.NameNode";

    /** Hadoop fills in the variables from each daemon's system properties. */
    private static final String SETTINGS = """
            hadoop.tmp.dir=${site}/tmp
            dfs.namenode.name.dir=${site}/${node}
            dfs.datanode.data.dir=${site}/${node}
            dfs.datanode.hostname=127.0.0.1
            dfs.datanode.address=127.0.0.1:${port0}
            dfs.datanode.ipc.address=127.0.0.1:${port1}
            dfs.datanode.http.address=127.0.0.1:${port2}
            dfs.datanode.http.internal-proxy.port=${port3}
            dfs.client.block.write.locateFollowingBlock.initial.delay.ms=1
            dfs.client.block.write.locateFollowingBlock.retries=12
            dfs.client.block.write.replace-datanode-on-failure.best-effort=true
            """;

    /** Only the lines that tell when a daemon is ready: the others, such as one for each block, would cost it time. */
    private static final String LOGGING = """
            log4j.rootLogger=WARN,console
            log4j.logger.org.apache.hadoop.util.NativeCodeLoader=ERROR
            log4j.logger.org.apache.hadoop.hdfs.DFSClient=ERROR
            log4j.logger.org.apache.hadoop.hdfs.client.impl.BlockReaderFactory=ERROR
            log4j.logger.org.apache.hadoop.ipc.Server=${ready}
            log4j.logger.org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor=${ready}
            log4j.appender.console=org.apache.log4j.ConsoleAppender
            log4j.appender.console.Target=System.err
            log4j.appender.console.layout=org.apache.log4j.PatternLayout
            log4j.appender.console.layout.ConversionPattern=%d %p %c{1}: %m%n
            """;

    private static final int PORTS_PER_DAEMON = 4;
    private static final List<String> DATA_NODES = List.of("dn1", "dn2", "dn3", "dn4", "dn5");
    private static final String CODE = "RS-3-2-1024k";
    private static final List<String> JOURNAL_NODES = List.of("jn1", "jn2", "jn3");
    private static final List<String> DAEMONS =
            List.of("nn1", "nn2", "dn1", "dn2", "dn3", "jn1", "jn2", "jn3", "dn4", "dn5");

    private final Path repository;
    private final Site site;
    private final boolean highlyAvailable;
    private final boolean coded;

    public Hdfs(Path repository, Site site, boolean highlyAvailable) {
        this(repository, site, highlyAvailable, false);
    }

    /** With five DataNodes, and every file coded 3+2. */
    public static Hdfs coded(Path repository, Site site) {
        return new Hdfs(repository, site, false, true);
    }

    private Hdfs(Path repository, Site site, boolean highlyAvailable, boolean coded) {
        this.coded = coded;
        this.repository = repository;
        this.site = site;
        this.highlyAvailable = highlyAvailable;
    }

    @Override
    public void install() throws IOException, InterruptedException {
        String pom = repository.resolve("bench/hdfs/pom.xml").toString();
        site.run("maven", new ProcessBuilder("mvn", "--batch-mode", "--quiet", "--file", pom));
        // The jars have no web pages, and the daemons exit unless these directories exist.
        for (String application : List.of("hdfs", "datanode", "journal", "static")) {
            Files.createDirectories(configuration().resolve("webapps").resolve(application));
        }
        Files.writeString(configuration().resolve("log4j.properties"), LOGGING);
        // Each file overrides only the defaults that are loaded before it.
        for (String file : List.of("core-site.xml", "hdfs-site.xml")) {
            Files.writeString(configuration().resolve(file), xml(SETTINGS + nameNodeSettings()));
        }
    }

    @Override
    public void start() throws IOException, InterruptedException {
        List<String> nameNodes = highlyAvailable ? List.of("nn1", "nn2") : List.of("nn1");
        if (highlyAvailable) {
            startAll(JOURNAL_NODES, PACKAGE + "qjournal.server.JournalNode");
            for (String node : JOURNAL_NODES) {
                site.awaitLog(node, "IPC Server listener", 1);
            }
        }
        site.run("format", command("nn1", NAME_NODE, "-format", "-nonInteractive"));
        if (highlyAvailable) {
            site.run(
                    "copy",
                    new ProcessBuilder("cp", "-r", "nn1", "nn2")
                            .directory(site.directory().toFile()));
        }
        startAll(nameNodes, NAME_NODE);
        List<String> dataNodes = coded ? DATA_NODES : DATA_NODES.subList(0, 3);
        startAll(dataNodes, PACKAGE + "server.datanode.DataNode");
        for (String node : nameNodes) {
            site.awaitLog(node, "Adding new storage ID", dataNodes.size());
        }
        if (highlyAvailable) {
            site.run("activate", command("nn1", PACKAGE + "tools.DFSHAAdmin", "-transitionToActive", "nn1"));
        }
        if (coded) {
            site.run("enable", command("nn1", PACKAGE + "tools.ECAdmin", "-enablePolicy", "-policy", CODE));
            site.run("code", command("nn1", PACKAGE + "tools.ECAdmin", "-setPolicy", "-path", "/", "-policy", CODE));
        }
    }

    @Override
    public List<String> driverArguments() {
        return program(DRIVER);
    }

    /** What follows {@code java} to run one of the benchmark's classes with Hadoop's libraries. */
    public List<String> program(String mainClass) {
        return client(classPath() + ":" + workloads(), mainClass);
    }

    @Override
    public Processes victims() {
        return new Processes(
                DATA_NODES.stream().limit(coded ? 2 : 0).map(site::process).toList());
    }

    /** The class path of the workloads, without Cairn's libraries. */
    static String workloads() {
        return locationOf(Subject.class) + ":" + locationOf(Hdfs.class);
    }

    @Override
    public ProcessBuilder listRoot() {
        return new ProcessBuilder(Site.java(client(classPath(), "org.apache.hadoop.fs.FsShell"), List.of("-ls", "/")));
    }

    private String nameNodeSettings() {
        if (!highlyAvailable) {
            return """
                    fs.defaultFS=hdfs://%s
                    dfs.namenode.http-address=%s
                    """.formatted(address("nn1", 0), address("nn1", 1));
        }
        return """
                fs.defaultFS=hdfs://ha
                dfs.nameservices=ha
                dfs.ha.namenodes.ha=nn1,nn2
                dfs.ha.namenode.id=${node}
                dfs.ha.fencing.methods=shell(true)
                dfs.namenode.rpc-address.ha.nn1=%s
                dfs.namenode.http-address.ha.nn1=%s
                dfs.namenode.rpc-address.ha.nn2=%s
                dfs.namenode.http-address.ha.nn2=%s
                dfs.namenode.shared.edits.dir=qjournal://%s/ha
                dfs.journalnode.edits.dir=${site}/${node}
                dfs.journalnode.rpc-address=127.0.0.1:${port0}
                dfs.journalnode.http-address=127.0.0.1:${port1}
                dfs.client.failover.proxy.provider.ha=%sserver.namenode.ha.ConfiguredFailoverProxyProvider
                """.formatted(
                        address("nn1", 0),
                        address("nn1", 1),
                        address("nn2", 0),
                        address("nn2", 1),
                        JOURNAL_NODES.stream().map(node -> address(node, 0)).collect(Collectors.joining(";")),
                        PACKAGE);
    }

    private void startAll(List<String> nodes, String mainClass) throws IOException {
        for (String node : nodes) {
            site.start(node, command(node, mainClass));
        }
    }

    private ProcessBuilder command(String node, String... mainClassAndArguments) {
        List<String> options = new ArrayList<>(List.of("-Xmx1g", "-Dready=INFO", "-Dnode=" + node, "-cp", classPath()));
        options.addAll(directories());
        for (int i = 0; i < PORTS_PER_DAEMON; i++) {
            options.add("-Dport" + i + "=" + port(node, i));
        }
        return new ProcessBuilder(Site.java(options, List.of(mainClassAndArguments)));
    }

    private List<String> client(String classPath, String mainClass) {
        return Stream.concat(directories().stream(), Stream.of("-Dready=WARN", "-cp", classPath, mainClass))
                .toList();
    }

    private List<String> directories() {
        return List.of("-Dsite=" + site.directory(), "-Djava.io.tmpdir=" + site.directory());
    }

    private int port(String node, int index) {
        return site.port(DAEMONS.indexOf(node) * PORTS_PER_DAEMON + index);
    }

    private String address(String node, int index) {
        return "127.0.0.1:" + port(node, index);
    }

    @Override
    public Path configuration() {
        return site.directory().resolve("conf");
    }

    private String classPath() {
        return configuration() + ":" + repository.resolve("bench/hdfs/target/dependency/*");
    }

    private static Path locationOf(Class<?> type) {
        return Path.of(URI.create(
                type.getProtectionDomain().getCodeSource().getLocation().toString()));
    }

    static String xml(String settings) {
        return settings.lines()
                .map(line -> line.replaceFirst("(.*?)=(.*)", "<property><name>$1</name><value>$2</value></property>"))
                .collect(Collectors.joining("\n", "<configuration>\n", "\n</configuration>\n"));
    }
}
