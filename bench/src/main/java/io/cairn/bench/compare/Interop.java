package io.cairn.bench.compare;

import io.cairn.bench.contender.CairnCluster;
import io.cairn.bench.contender.CairnHadoop;
import io.cairn.bench.contender.HadoopTools;
import io.cairn.bench.contender.Hdfs;
import io.cairn.bench.options.Options;
import io.cairn.bench.options.Selection;
import io.cairn.bench.rig.Site;
import io.cairn.bench.rig.Workspace;
import io.cairn.client.nio.CairnFileSystemProvider;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Checks with other people's programs that are too heavy for every build. Nothing is timed. */
public final class Interop {
    private static final long ROWS = 400_000;
    private static final int BLOCK_BYTES = 1 << 20;

    private final Path repository;
    private final Options options;
    private final Workspace workspace;
    private final HadoopTools tools;
    private final Site site;
    private final CairnCluster cluster;
    private final CairnHadoop cairn;

    public Interop(Path repository, Options options, Workspace workspace) throws IOException {
        this.repository = repository;
        this.options = options;
        this.workspace = workspace;
        this.tools = new HadoopTools(repository, options.java17());
        this.site = workspace.newSite(CairnCluster.NAME);
        this.cluster = new CairnCluster(repository, site, options.nodeJvm());
        this.cairn = new CairnHadoop(cluster, site, tools);
    }

    public void run() throws IOException, InterruptedException {
        Selection selection = options.selection(List.of("project", "distcp", "spark"));
        cairn.install();
        cairn.start();
        Map<String, Path> settings = Map.of("credential", cluster.credential());
        try (FileSystem files = new CairnFileSystemProvider().newFileSystem(URI.create("cairn:///"), settings)) {
            if (selection.has("project")) {
                checkProject();
            }
            if (selection.has("distcp")) {
                checkDistCp(files.getPath("/copy"));
            }
            if (selection.has("spark")) {
                checkSpark(files);
            }
        }
    }

    /** With a Maven repository of its own, so that the user's gets nothing installed. */
    private void checkProject() throws IOException, InterruptedException {
        String local = "-Dmaven.repo.local=" + repository.resolve("bench/target/repository");
        Path project = repository.resolve("examples/standalone");
        site.run("install", HadoopTools.maven(repository, local, "-pl", "client", "-am", "-DskipTests", "install"));
        ProcessBuilder build = HadoopTools.maven(project, local);
        build.environment().putAll(Map.of("JAVA_HOME", options.java17().toString(), "MAVEN_OPTS", ""));
        site.run("project", build);
        String java = options.java17().resolve("bin/java").toString();
        ProcessBuilder hello =
                new ProcessBuilder(java, "-cp", "target/classes:target/dependency/*", "com.example.Hello");
        site.run("hello", withCredential(hello.directory(project.toFile())));
        require(
                site.output("hello").toList().equals(List.of("Hello from Java 17")),
                "a separate project runs on Java 17");
    }

    private void checkDistCp(Path copy) throws IOException, InterruptedException {
        Site source = workspace.newSite(Hdfs.PLAIN);
        Hdfs hdfs = new Hdfs(repository, source, false);
        hdfs.install();
        hdfs.start();
        Path tree = makeTree(source.directory().resolve("tree"));
        String[] put = {"-Ddfs.blocksize=" + BLOCK_BYTES, "-put", tree.toString(), "/tree"};
        source.run("put", tools.tool(source, hdfs.configuration(), "org.apache.hadoop.fs.FsShell", put));

        String[] update = {
            "-Ddfs.checksum.combine.mode=COMPOSITE_CRC",
            "-update",
            "/tree",
            copy.toUri().toString()
        };
        ProcessBuilder distCp =
                withCredential(tools.tool(source, hdfs.configuration(), "org.apache.hadoop.tools.DistCp", update));
        source.run("distcp", distCp);
        require(
                describe(copy, Interop::contentOf).equals(describe(tree, Interop::contentOf)),
                "DistCp's copy is equal");

        Map<String, Object> inodes = describe(copy, path -> Files.getAttribute(path, "fileKey"));
        source.run("distcp", distCp);
        require(
                describe(copy, path -> Files.getAttribute(path, "fileKey")).equals(inodes),
                "a second DistCp finds every checksum equal, and copies nothing");
        source.stop();
    }

    private void checkSpark(FileSystem files) throws IOException, InterruptedException {
        site.run("local", sales(site.directory().resolve("sales")));
        List<String> expected = resultsOf("local");
        site.run("spark", sales(files.getPath("/sales")));
        require(!expected.isEmpty() && resultsOf("spark").equals(expected), "Spark gives the results of a local disk");

        Path directory = files.getPath("/sales-again");
        Process job = site.start("killed", sales(directory));
        site.await("killed", () -> Files.exists(directory.resolve("_temporary/0/_temporary")));
        String victim = cluster.killMetadataLeader();
        require(!Files.exists(directory.resolve("_SUCCESS")), victim + " is killed while Spark writes");
        site.await("killed", () -> !job.isAlive());
        require(resultsOf("killed").equals(expected), "Spark gives the same results, and no task fails");
    }

    private ProcessBuilder sales(Path directory) {
        return tools.sparkSales(site, cairn.configuration(), directory.toUri().toString(), ROWS);
    }

    private List<String> resultsOf(String job) throws IOException {
        return site.output(job).filter(line -> line.startsWith("Result:")).toList();
    }

    private ProcessBuilder withCredential(ProcessBuilder program) {
        program.environment().put("CAIRN_CREDENTIAL", cluster.credential().toString());
        return program;
    }

    /** Files from empty to several blocks long, at several depths, and an empty directory. */
    private static Path makeTree(Path top) throws IOException {
        Random random = new Random(1);
        Path directory = top;
        for (int size : List.of(0, 1, 511, 70_000, BLOCK_BYTES, 5 * BLOCK_BYTES + 3)) {
            byte[] bytes = new byte[size];
            random.nextBytes(bytes);
            Files.write(Files.createDirectories(directory).resolve("file of " + size), bytes);
            directory = directory.resolve("day=" + size);
        }
        Files.createDirectory(directory);
        return top;
    }

    private interface Fact {
        Object of(Path path) throws IOException;
    }

    private static Map<String, Object> describe(Path top, Fact fact) throws IOException {
        Map<String, Object> facts = new HashMap<>();
        try (Stream<Path> tree = Files.walk(top)) {
            for (Path path : tree.toList()) {
                facts.put(top.relativize(path).toString(), fact.of(path));
            }
        }
        return facts;
    }

    private static Object contentOf(Path path) throws IOException {
        return Files.isDirectory(path) ? "directory" : ByteBuffer.wrap(Files.readAllBytes(path));
    }

    private static void require(boolean holds, String claim) throws IOException {
        if (!holds) {
            throw new IOException("it is not so that " + claim + ". Run with --keep to see the logs.");
        }
        System.out.println("ok: " + claim);
    }
}
